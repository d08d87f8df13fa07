// Numbers as answers: the cuts in a set-up form, and what moving one would regrade.

import { field, fill, h, select, textBox } from "../dom.js";
import { count } from "../words.js";

const ORDERS = [
  [null, "With grades alone"],
  ["up", "With a number: more is higher"],
  ["down", "With a number: less is higher"],
];

/** `show()` redraws it after a change to the draft's grades. `onchange` hears of another order. */
export function cutsEditor(draft, onchange = () => {}) {
  const fields = h("div.slot.expected.cuts");
  const lead = h("p.slot.soft");
  const cutField = (grade) => {
    const box = textBox(grade.cut, (cut) => (grade.cut = cut));
    return field(`${grade.name} is ${draft.order === "up" ? "at least" : "at most"}`, box);
  };
  function show() {
    const [lowest, ...others] = draft.grades.filter(({ name }) => name.trim());
    const rest = `Any ${draft.order === "up" ? "smaller" : "larger"} number is “${lowest?.name}”.`;
    const later = "You can move these cuts later, and every number is then graded anew.";
    fill(fields, draft.order && others.map(cutField));
    fill(lead, draft.order && `${rest} ${later}`);
  }
  function choose(order) {
    draft.order = order;
    show();
    onchange();
  }
  const menu = field("How will you answer?", select(ORDERS, draft.order ?? null, choose));
  show();
  return Object.assign(h("div.stack.snug", h("div.line", menu), fields, lead), { show });
}

/** The answers and the rows that other cuts would give another grade. */
export function regradedView({ answers, rows }) {
  const lines = (moves, what) =>
    moves.length === 0
      ? h("li", `No ${what} would get another grade.`)
      : moves.map((move) =>
          h("li", h("strong", count(move.count, what)), ` would go from “${move.old}” to “${move.new}”.`),
        );
  return h("ul", { "aria-label": "Regraded" }, lines(answers, "answer"), rows && lines(rows, "row"));
}
