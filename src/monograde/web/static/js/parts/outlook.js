// What the model says of the whole: advice on stopping, spot checks, and doubted columns.

import { button, h } from "../dom.js";
import { grader } from "../memory.js";
import { action, notice } from "../notices.js";
import { count } from "../words.js";
import { redrawWith } from "./news.js";

export function adviceView(status) {
  const { advice, spot_checks: checks, trusted, blank_rows: blanks } = status;
  const held = `${checks.held} of ${count(checks.asked, "spot check")} held.`;
  return [
    h("p", advice.message),
    blanks > 0 && status.estimated > 0 && blanksView(blanks),
    checks.asked > 0 && h("p.small.soft", held),
    !trusted &&
      h(
        "p.small.soft",
        "The answers disagree too often for one to settle another, so unanswered rows are estimated. ",
        status.to_restore_trust,
      ),
  ];
}

export const blanksView = (rows) =>
  h("p.small.soft", `${count(rows, "row")} with a blank can be compared with no other.`);

/** A warning for each column whose direction the answers speak against. */
export function suspectsView(project, suspects) {
  return suspects.map(({ column, reversible }) => {
    const problem = h("div.slot");
    const mend = action(problem, "The column was not changed.", async () => {
      const path = reversible ? "reversals" : "omissions";
      const { entry } = await project.post(path, { column, by: grader.get() });
      const headline = `“${column}” is ${reversible ? "reversed" : "left out"}.`;
      redrawWith({ headline, detail: "Your answers stay.", entry });
    });
    const remedy = button("", reversible ? "Reverse this column" : "Leave this column out", mend);
    const calm = h("span.small.soft", "Your answers stay, and Undo takes it back.");
    const doubt = reversible
      ? "Your answers fit better with its direction reversed."
      : "Your answers do not bear out its direction.";
    const warning = notice("warn", `Check “${column}”.`, doubt, remedy, calm);
    return [warning, problem];
  });
}
