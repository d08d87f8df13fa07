// One column on the set-up screen: its direction, the order of its levels, and its blanks.

import { field, fill, h, select } from "../dom.js";
import { count } from "../words.js";
import { levelsEditor } from "./levels.js";

const DIRECTIONS = {
  number: [
    ["up", "More raises the grade"],
    ["down", "More lowers the grade"],
  ],
  date: [
    ["up", "Later raises the grade"],
    ["down", "Later lowers the grade"],
  ],
  words: [],
};
const BLANKS = [
  [null, "Unknown: compare these rows with no other"],
  ["lowest", "The value that gives the lowest grade"],
  ["highest", "The value that gives the highest grade"],
];

/** `read()` gives the column's entry in the spec, or null if the column is left out. */
export function columnEditor({ name, kind, summary, blanks, strays, levels: found }) {
  const levels = [...found];
  let order = null;
  let blank = null;
  const details = h("div.slot.wide.stack.snug");

  const missing = () => (order === "up" || order === "down" ? strays : []);

  function change(value) {
    order = value;
    element.classList.toggle("unused", order === null);
    const ordered = order !== null && order !== "same";
    fill(
      details,
      order === "levels" && [
        h(
          "p.small.soft",
          "Put the level that gives the lowest grade first. Drag them, or use the arrows.",
        ),
        levelsEditor(levels, `Levels of ${name}`),
      ],
      missing().length > 0 && h("p.small", `Not numbers, so taken as blanks: ${strays.join(", ")}`),
      ordered &&
        blanks + missing().length > 0 &&
        h(
          "div.line",
          field(
            `A blank in ${name} means`,
            select(BLANKS, blank, (value) => (blank = value)),
          ),
        ),
    );
  }

  const options = [
    [null, "Leave out"],
    ...DIRECTIONS[kind],
    ...(levels.length > 1 ? [["levels", "Put its levels in order"]] : []),
    ["same", "No order: compare like with like"],
  ];
  const element = h(
    "li.column.unused",
    h(
      "div",
      h("h3", name),
      h("p.small.soft.clipped", summary, blanks > 0 && ` · ${count(blanks, "blank")}`),
    ),
    select(options, null, change, { "aria-label": `Direction of ${name}` }),
    details,
  );

  function read() {
    if (order === null || order === "same") return order;
    return { order: order === "levels" ? levels : order, blank, missing: missing() };
  }
  return { name, element, read };
}
