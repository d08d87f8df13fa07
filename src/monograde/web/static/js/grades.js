// The grades of a project: their names, tints and keys.

import { h } from "./dom.js";

export class Grades {
  constructor(names) {
    this.names = names;
    this.keys = keysFor(names);
  }

  /** Give an element the tint of a grade. */
  tint(element, grade) {
    const rise = grade / (this.names.length - 1);
    element.classList.add("tinted");
    element.classList.toggle("deep", rise > 0.78);
    element.style.setProperty("--rise", rise);
    return element;
  }

  chip(grade, source = "") {
    return this.tint(h(`span.chip.${source}`, this.names[grade]), grade);
  }

  /** One chip, or two for a range. */
  chips({ low, high }) {
    return h("span", this.chip(low), low !== high && [" to ", this.chip(high)]);
  }

  words({ low, high }) {
    return low === high ? this.names[low] : `${this.names[low]} to ${this.names[high]}`;
  }

  /** What stands for a grade where there is no room for its name. */
  mark(grade) {
    const name = this.names[grade];
    return name.length <= 2 ? name : (this.keys[grade] ?? String(grade + 1));
  }
}

/**
 * The digit that chooses each grade. A digit never chooses one grade while it names another:
 * with "P3", "P2", "P1" or "0", "1", "2", the key is the digit in the name.
 */
function keysFor(names) {
  const digits = names.map((name) => name.match(/^[^\d-]*(\d)\D*$/)?.[1]);
  const distinct = new Set(digits).size === names.length;
  if (distinct && digits.every(Boolean)) return digits;
  if (names.some((name, grade) => /^\d$/.test(name) && Number(name) !== grade + 1)) {
    return names.map((name) => (/^\d$/.test(name) ? name : undefined));
  }
  return names.map((_, grade) => "1234567890"[grade]);
}
