// One column of a table in a set-up form: its direction, its levels, its name, blanks and codes.

import { button, field, fill, h, select, textBox } from "../dom.js";
import { among, isBent, isMeasured } from "../drafts.js";
import { count, number } from "../words.js";
import { BENDS, middleFields } from "./column-trial.js";
import { levelsEditor, typedLevels } from "./levels.js";
import {
  blankField,
  codeAdder,
  codeRows,
  makeBlank,
  unorderedRows,
  unplacedRows,
} from "./meanings.js";
import { keepingFocus } from "./spec-form.js";

const MORE = { number: "More", date: "Later", duration: "Longer or later" };
const MEASURES = { number: "Numbers", date: "Dates", duration: "Times" };

/**
 * `found` is the column's profile. `onchange` hears when the order has changed. A column that
 * `holdsGrades` can have no direction. `tried()` makes the view of what a best range does, and
 * `onformula` begins a formula with this column.
 */
export function columnEditor(column, found, { renamable, holdsGrades, tried, onchange, onformula }) {
  const details = h("div.slot.wide.stack.snug");
  let expanded = column.renamed !== null;
  const redraw = () => keepingFocus(element, draw);

  function draw() {
    const { kind } = column;
    const rows = isMeasured(column) ? codeRows : kind === "same" ? unorderedRows : unplacedRows;
    const meanings = kind ? rows(column, found, redraw) : [];
    const blanks = found.blanks > 0 || column.blank || column.codes.some(([, to]) => to === null);
    element.classList.toggle("unused", kind === null);
    more.hidden = kind === null && !renamable;
    more.ariaExpanded = String(expanded);
    fill(
      details,
      expanded && renamable && h("div.line", nameField(column)),
      kind === "levels" && orderView(column, redraw, onchange),
      isBent(kind) && bendView(),
      kind === "chains" && chainsView(column, redraw),
      meanings.length > 0 && h("ul.stack.close", meanings),
      kind &&
        (expanded || (blanks && kind !== "same")) &&
        h(
          "div.line.ended",
          kind !== "same" && blankField(column),
          expanded && codeAdder(column, redraw),
        ),
    );
  }

  function bendView() {
    const trial = tried();
    const order = () => [
      h("p.small.soft", "Put the levels in their natural order, such as cold, mild, hot."),
      levelsEditor(column.levels, `Levels of ${column.name}`, { onreorder: trial.refresh }),
    ];
    return [column.levels.length > 0 && order(), middleFields(column, trial.refresh), trial];
  }

  function choose(kind) {
    if (kind === "formula") return onformula();
    const blanks = column.codes.filter(([, to]) => to === null).map(([cell]) => cell);
    if (isBent(kind) && !isBent(column.kind))
      Object.assign(column, { middle: [], levels: found.kind === "words" ? column.levels : [] });
    column.kind = kind;
    const listed = kind === "levels" || (isBent(kind) && found.kind === "words");
    if (listed && column.levels.length === 0)
      column.levels = found.values.filter((word) => !among(blanks, word));
    if (kind === "chains" && column.chains.length === 0) column.chains = [[], []];
    draw();
    onchange();
  }

  const toggle = () => draw((expanded = !expanded));
  const more = button(".quiet", "⋯", toggle, {
    "aria-label": `More about ${column.name}`,
    title: renamable ? "Name, blanks and codes" : "Blanks and codes",
  });
  const summary = summaryOf(found);
  const kinds = holdsGrades && !column.kind ? [[null, "It holds the grades"]] : kindsFor(column, found);
  const element = h(
    "li.directed",
    h("div", h("h3", found.name), h("p.small.soft.clipped", { title: summary }, summary)),
    select(kinds, column.kind, choose, {
      name: `direction/${column.name}`,
      "aria-label": `Direction of ${found.name}`,
    }),
    more,
    details,
  );
  draw();
  return element;
}

function kindsFor({ kind: chosen }, { kind, values }) {
  const more = MORE[kind] ?? MORE.number;
  const kinds = [
    [null, "Leave out", true],
    ["up", `${more} raises the grade`, kind !== "words"],
    ["down", `${more} lowers the grade`, kind !== "words"],
    ["levels", "Put its levels in order", values.length > 0],
    ["chains", "Only some levels compare", kind === "words" && values.length > 2],
    ["same", "No order: compare like with like", true],
    ...BENDS.map((bend) => [...bend, kind === "number" || (kind === "words" && values.length > 2)]),
    ["formula", "Combine with other columns…", kind !== "words"],
  ];
  return kinds.filter(([value, , offered]) => offered || value === chosen);
}

function summaryOf({ kind, min, max, ambiguous, values, distinct, strays, blanks }) {
  let text = values.slice(0, 50).join(", ") || `${number(distinct)} different texts`;
  if (kind !== "words") text = `${MEASURES[kind]} from ${min} to ${max}`;
  if (ambiguous) text = `${MEASURES[kind]} such as ${ambiguous}, which can be read in two ways`;
  if (distinct === 0) return "Empty";
  const others = strays.length > 0 && `also ${strays.map((stray) => stray.text).join(", ")}`;
  return [text, others, blanks > 0 && count(blanks, "blank")].filter(Boolean).join(" · ");
}

function nameField(column) {
  const box = textBox(column.renamed ?? column.name, (name) => (column.renamed = name));
  return field(`New name for ${column.name}`, box);
}

function orderView(column, redraw, onreorder) {
  const onremove = (level) => redraw(makeBlank(column, level));
  return [
    h("p.small.soft", "Put the level that gives the lowest grade first. Drag, or use the arrows."),
    levelsEditor(column.levels, `Levels of ${column.name}`, { onreorder, onremove }),
  ];
}

/** A partial order: each line is a list of levels that do compare. */
export function chainsView(column, redraw, onchange) {
  const line = (chain, at) => {
    const label = `Line ${at + 1} of ${column.name}`;
    const editor = typedLevels(chain, { label, prompt: `${label}, lowest first`, onchange });
    editor.box.name = `line/${column.name}/${at}`;
    return editor;
  };
  const add = () => redraw(column.chains.push([]));
  return [
    h(
      "p.small.soft",
      "List levels that compare on one line: “none, car, house” and “none, guarantor” " +
        "leave a house and a guarantor uncompared. Every level needs a line.",
    ),
    column.chains.map(line),
    h("p", button("", "Add a line", add, { name: `lines/${column.name}` })),
  ];
}
