// A column that is worked out from others, in a set-up form.

import { button, field, fill, h, select, textBox } from "../dom.js";
import { emptyColumn, isBent, titleOf } from "../drafts.js";
import { BENDS, middleFields } from "./column-trial.js";

const KINDS = [
  [null, "Choose…"],
  ["up", "More raises the grade"],
  ["down", "More lowers the grade"],
  ...BENDS,
];

/** A column's name as a formula has it. */
const written = (name) =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;

/** A new formula that begins with this column. */
export const formulaOn = (name) => ({
  ...emptyColumn(""),
  formula: written(name),
  missing: [],
});

/** `inputs` names the columns that it can use, and `trial` shows what it gives. */
export function formulaEditor(column, { inputs, trial, onchange, onremove }) {
  const middle = h("div.slot");
  const name = textBox(titleOf(column), (title) => (column.renamed = title), {
    placeholder: "for example: burden",
  });
  const typed = () => trial.refresh((column.formula = text.value));
  const text = textBox(column.formula, typed, { spellcheck: "false", onchange });
  const insert = (input) => () => {
    text.setRangeText(written(input), text.selectionStart, text.selectionEnd, "end");
    text.focus();
    typed();
  };
  const showMiddle = () => fill(middle, isBent(column.kind) && middleFields(column, trial.refresh));
  const choose = (kind) => {
    column.kind = kind;
    showMiddle();
    trial.refresh();
    onchange();
  };
  const inserter = (input) => button(".link", input, insert(input), { "aria-label": `Insert ${input}` });
  showMiddle();
  text.setSelectionRange(text.value.length, text.value.length);
  return h(
    "li.stack.snug",
    h(
      "div.line.spread",
      h("h3", "Worked out from other columns"),
      button(".quiet", "Remove", onremove, { "aria-label": "Remove this formula" }),
    ),
    field("Formula, with + - * / and brackets", text),
    h("p.line.small", h("span.soft", "Insert:"), inputs.map(inserter)),
    h(
      "div.halves",
      field("Name of the result", name),
      field("Direction of the result", select(KINDS, column.kind, choose)),
    ),
    middle,
    trial,
  );
}
