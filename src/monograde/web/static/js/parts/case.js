// One case with each value against its column's range, and two cases side by side.

import { h, whole } from "../dom.js";
import { bendText, count } from "../words.js";

const MOST_RUNGS = 7; // more levels than this are drawn as a track
const ROOMY_COLUMNS = 6; // more are set closer, to keep the whole case in sight
const COMPACT_COLUMNS = 11; // more are set two abreast, on tracks without labels
const MOST_EQUAL = 4; // more columns in which two cases are equal are only counted

export const caseName = (id, word = "Case") => [`${word} `, whole(id)];

export function caseView(project, { values, carried }) {
  const dense = values.length > COMPACT_COLUMNS;
  const ends = dense
    ? h("div.ends", `${values.length} columns. The further right a mark, the higher the grade.`)
    : h("div.ends", h("span", "← lower grade"), h("span", "higher grade →"));
  const valueView = (column, index) => {
    const { text, working } = values[index];
    const defined = project.definitions.columns[column.name];
    const meaning = defined?.levels?.[text];
    return h(
      "div.value",
      h(
        "div.value-label",
        h("div.value-name.small.soft", { title: defined?.definition }, column.name),
        h("div.value-text", whole(text)),
      ),
      (dense ? bareScale : scale)(column, values[index]),
      working && h("p.definition.wide.soft.small", working),
      typeof meaning === "string" && h("p.definition.wide.soft.small", meaning),
    );
  };
  return [
    carried.length > 0 &&
      h(
        "dl.carried.line",
        { tabindex: carried.length > 4 && 0 },
        carried.map(({ name, text }) => h("div", h("dt", name), " ", h("dd", whole(text)))),
      ),
    h(
      dense ? "div.compact.dense" : values.length > ROOMY_COLUMNS ? "div.compact" : "div",
      h("div.value.heading.wide", { "aria-hidden": "true" }, ends),
      project.columns.map(valueView),
    ),
  ];
}

/** Every scale runs from the end that gives the lowest grade to the one that gives the highest. */
function scale(column, { text, at }) {
  if (column.kind === "same") return h("div.ends", "Compared only with cases of the same value");
  if (column.range.length > 0) return h("div.ends", bendText(column.kind, column.range));
  const chains = column.chains.filter((chain) => chain.includes(text));
  if (chains.length > 0 && (at === null || chains[0].length <= MOST_RUNGS)) {
    return h(
      "div.stack.tight",
      chains.map((chain) => rungs(chain, text)),
    );
  }
  if (at === null) return h("div.ends", "Not known, so compared with no other case");
  const labels = [column.lowest, column.middle && `typical: ${column.middle}`, column.highest];
  const ends = labels.map((label) => h("span", label && whole(label)));
  return h("div", h("div.track", { "--at": at }), h("div.ends.thirds", ends));
}

function bareScale({ lowest, highest }, { at }) {
  return at !== null && h("div.track", { "--at": at, title: `From ${lowest} to ${highest}` });
}

function rungs(levels, here) {
  return h(
    "div.rungs",
    { role: "img", "aria-label": `From lowest to highest: ${levels.join(", ")}` },
    levels.map((level) => h(level === here ? "span.here" : "span", whole(level))),
  );
}

/** Two ordered cases under their headings, with the columns that order them picked out. */
export function comparison(lowerHeading, higherHeading, columns) {
  const differs = ({ lower, higher, alike }) => lower !== higher && !alike;
  const row = (pair) => {
    const [sign, words] = differs(pair) ? ["→", "favours the right"] : ["=", "is equal"];
    const mark = h("span", { role: "img", "aria-label": words, title: words }, sign);
    return h(
      differs(pair) ? "li.differs" : "li",
      whole(pair.lower),
      h("span.compared", pair.column, " ", mark),
      whole(pair.higher),
    );
  };
  const equal = columns.length - columns.filter(differs).length;
  const folded = equal > MOST_EQUAL;
  return h(
    "div.comparison",
    h("div.sides", h("div.line", lowerHeading), h("div.line", higherHeading)),
    h(
      "ul",
      (folded ? columns.filter(differs) : columns).map(row),
      folded && h("li", h("span.compared", `equal in ${count(equal, "column")}`)),
    ),
  );
}
