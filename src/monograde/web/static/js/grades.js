// The grades of a project: their names, tints and keys.

import { h } from "./dom.js";
import { keysFor } from "./keys.js";

const LONGEST_MARK = 4; // letters that fit a cell of the map

export class Grades {
  constructor(names) {
    this.names = names;
    this.keys = keysFor(names);
    /** What stands for each grade where there is little room: all names, or else all keys. */
    this.marks = names.every((name) => name.length <= LONGEST_MARK) ? names : this.keys;
  }

  /** Give an element the tint of a grade, by its place or its name. */
  tint(element, grade) {
    const place = typeof grade === "string" ? this.names.indexOf(grade) : grade;
    const rise = place / (this.names.length - 1);
    element.classList.add("tinted");
    element.classList.toggle("deep", rise > 0.8);
    element.style.setProperty("--rise", rise);
    return element;
  }

  chip(name, source = "") {
    if (!this.names.includes(name)) return h("span.badge", name); // a grade of an earlier spec
    return this.tint(h(`span.chip.${source}`, name), name);
  }

  /** Those that a rule can name, whose `bound` is "at_least" or "at_most". */
  boundedBy(bound) {
    return bound === "at_least" ? this.names.slice(1) : this.names.slice(0, -1);
  }

  /** The two ends of an answer, which is a name or "low..high". */
  ends(answer) {
    if (this.names.includes(answer)) return [answer, answer];
    const rest = (name) => answer.slice(name.length + 2); // a name may hold dots too
    const first = this.names.find((n) => answer.startsWith(`${n}..`) && this.names.includes(rest(n)));
    const [low, high = low] = first ? [first, rest(first)] : answer.split("..");
    return [low, high];
  }

  /** One chip, or two for a range. */
  chips(answer) {
    const [low, high] = Array.isArray(answer) ? answer : this.ends(answer);
    return h("span", this.chip(low), low !== high && [" to ", this.chip(high)]);
  }

  words(answer) {
    const [low, high] = Array.isArray(answer) ? answer : this.ends(answer);
    return low === high ? low : `${low} to ${high}`;
  }
}
