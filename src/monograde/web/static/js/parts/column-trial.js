// What a formula or a best range makes of the table, shown while it is typed.

import { button, field, h, select, textBox } from "../dom.js";
import { among, columnSpec, formulaSpec, isBent, mayUse, middleOf, titleOf } from "../drafts.js";
import { notice, trialPanel } from "../notices.js";
import { bendText, capital, count, number } from "../words.js";
import { blankInTable } from "./meanings.js";

export const BENDS = [
  ["best", "Best in the middle"],
  ["worst", "Worst in the middle"],
];

/** The two ends of the range that is best or worst: boxes for numbers, and menus for levels. */
export function middleFields(column, onchange) {
  const { kind, levels, middle } = column;
  const end = (word, at) => {
    const set = (value) => onchange((middle[at] = value));
    const name = `${word}/${column.name}`;
    const control =
      levels.length > 0
        ? select([["", "Choose…"], ...levels], middle[at], set, { name })
        : textBox(middle[at], set, { name });
    return field(at === 0 ? `${capital(kind)} from` : "To", control);
  };
  const label = `The ${kind} values of ${titleOf(column) || "the formula"}`;
  return h("div.line.middle", { role: "group", "aria-label": label }, ["from", "to"].map(end));
}

/** The column first, and then all that its formula may use, directly or through another. */
function trialOf(draft, column) {
  const formulas = draft.formulas.map(([, formula]) => formula);
  const all = [...draft.columns, ...formulas];
  const wanted = new Set([column]);
  for (const user of wanted)
    for (const other of all) if (other.kind && mayUse(user, other)) wanted.add(other);
  const own = (one) => (formulas.includes(one) ? titleOf(one) || "the formula" : one.name);
  const spec = (one) => {
    const entry = (formulas.includes(one) ? formulaSpec : columnSpec)(one);
    const unfinished = !entry.kind || (isBent(entry.kind) && entry.middle.length === 0);
    return { ...entry, name: own(one), ...(unfinished && { kind: "up", levels: [] }) };
  };
  const names = all.flatMap((one) => [one.was, one.name, titleOf(one)].map((n) => [n, own(one)]));
  return { columns: [...wanted].map(spec), names: names.filter(([from, to]) => from && from !== to) };
}

/**
 * `send(trial)` asks the server, and `refresh()` tries the column again. An odd cell in one of the
 * `measured` columns can be taken as a blank.
 */
export function trialView(draft, column, send, measured = [column.name]) {
  async function draw() {
    if (!column.formula?.trim() && middleOf(column).length === 0) return null;
    try {
      return foundView(column, await send(trialOf(draft, column)));
    } catch (error) {
      if (error.status !== 400) throw error;
      const { column: name, value, cause } = error.details;
      const blank = () => view.refresh(blankInTable(draft, name, value));
      const offer = value && among(measured, name) && button("", `Take “${value}” as a blank`, blank);
      return notice("warn", "This does not work yet.", offer ? cause : error.message, offer);
    }
  }
  const view = trialPanel("div.stack.tight.small", draw);
  return view;
}

function foundView({ kind }, { worked, ends, blanks, infinite, middle, sides }) {
  const line = ([working, result]) => h("li", `${working} = `, h("b", result ?? "blank"));
  const facts = [
    ends.length > 0 && `Over all rows it runs from ${ends[0]} to ${ends[1]}.`,
    infinite > 0 && `It is infinite in ${count(infinite, "row")}, where it divides by zero.`,
    worked.length > 0 && blanks > 0 && `It is blank in ${count(blanks, "row")}.`,
    sides &&
      `${bendText(kind, middle)}: ${count(sides[1], "row is", "rows are")} there, ` +
        `${number(sides[0])} below and ${number(sides[2])} above. ` +
        `The further away, the ${kind === "best" ? "lower" : "higher"} the grade.`,
  ];
  return [
    worked.length > 0 && h("ul.soft", { "aria-label": "The first rows" }, worked.map(line)),
    h("p", facts.filter(Boolean).join(" ")),
  ];
}
