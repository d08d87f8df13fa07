// The top rows in order, and how many of them to expect in the top grade.

import { field, fill, h, textBox } from "../dom.js";
import { count, number } from "../words.js";
import { pagedRows } from "./table.js";

const USUAL_SIZE = 20;
const NOT_BEGUN = "This order is a guess from the columns alone. Answer some cases to learn what to expect.";

export function rankingView(project, signal) {
  const expected = h("div.stack.tight", { role: "status" });
  const show = ({ top, begun }) => fill(expected, begun ? expectedView(project, top) : h("p", NOT_BEGUN));
  const rows = pagedRows(project, signal, "top", { page: 0, top: USUAL_SIZE }, show);
  const problem = h("p.slot.small", { role: "status" });
  function typed(text) {
    const top = Number(text.replace(/[,.\s](?=\d{3}\b)/g, ""));
    const usable = Number.isSafeInteger(top) && top > 0;
    fill(problem, !usable && "Type a whole number of rows, such as 50.");
    if (usable) rows.change({ top, page: 0 });
  }
  const box = textBox(rows.query.top, typed, { inputmode: "numeric", size: 8 });
  return [h("div.line", field("How many rows can you take on?", box), problem), expected, rows.view];
}

function expectedView(project, { grade, rows, expected }) {
  const within = project.number ? "their number" : `their chance of being “${grade}”`;
  const figure = number(expected < 10 ? expected : Math.round(expected));
  return [
    h("p", h("strong", `Expect about ${figure} of the top ${count(rows, "row")} to be “${grade}”.`)),
    h("p.small.soft", `Rows go by their grade, and then by ${within}. The graded table has each row’s rank.`),
  ];
}
