// One case with each value against its column's range, and two cases side by side.

import { h } from "../dom.js";

const MOST_RUNGS = 7; // more levels than this are drawn as a track
const ROOMY_COLUMNS = 6; // more are set closer, to keep the whole case in sight

export function caseView(project, { values, carried }) {
  const ends = h("div.ends", h("span", "← lower grade"), h("span", "higher grade →"));
  return [
    carried.length > 0 &&
      h(
        "dl.carried",
        carried.map(({ name, text }) => h("div", h("dt", name), h("dd", text))),
      ),
    h(
      values.length > ROOMY_COLUMNS ? "div.compact" : "div",
      h("div.value.heading", { "aria-hidden": "true" }, ends),
      project.columns.map((column, index) => valueView(column, values[index])),
    ),
  ];
}

function valueView(column, value) {
  const text = h("div.value-text", value.text ?? h("span.soft", "blank"));
  return h(
    "div.value",
    h("div.value-label", h("div.value-name", column.name), text),
    scale(column, value),
  );
}

/** Every scale runs from the end that gives the lowest grade to the one that gives the highest. */
function scale(column, { text, at }) {
  if (column.kind === "same") return h("div.ends", "Compared only with cases of the same value");
  const chains = column.chains.filter((chain) => chain.includes(text));
  if (chains.length > 0 && (at === null || chains[0].length <= MOST_RUNGS)) {
    return h(
      "div.stack.tight",
      chains.map((chain) => rungs(chain, text)),
    );
  }
  if (at === null) return h("div.ends", "Not known, so compared with no other case");
  const labels = [column.lowest, column.middle && `typical: ${column.middle}`, column.highest];
  const ends = labels.map((label) => h("span", label));
  return h("div", h("div.track", { "--at": at }), h("div.ends.thirds", ends));
}

function rungs(levels, here) {
  return h(
    "div.rungs",
    { role: "img", "aria-label": `From lowest to highest: ${levels.join(", ")}` },
    levels.map((level) => h(level === here ? "span.here" : "span", level)),
  );
}

/** Two ordered cases under their headings, with the columns that order them picked out. */
export function comparison(lowerHeading, higherHeading, columns) {
  const row = ({ column, lower, higher, differs }) => {
    const [sign, words] = differs ? ["→", "favours the right"] : ["=", "is equal"];
    const mark = h("span", { role: "img", "aria-label": words, title: `${column} ${words}` }, sign);
    return h(
      differs ? "tr.differs" : "tr",
      h("td", lower ?? "blank"),
      h("th", { scope: "row", colspan: 2 }, column, " ", mark),
      h("td", higher ?? "blank"),
    );
  };
  const heading = (content) => h("th", { scope: "col", colspan: 2 }, h("div.line", content));
  return h(
    "table.comparison",
    h("colgroup", h("col"), h("col", { span: 2 }), h("col")),
    h("thead", h("tr", heading(lowerHeading), heading(higherHeading))),
    h("tbody", columns.map(row)),
  );
}
