// What the model says of the whole: advice on stopping, spot checks, and doubted columns.

import { button, h } from "../dom.js";
import { action, notice } from "../notices.js";
import { redraw } from "../project.js";
import { count } from "../words.js";

export function adviceView({ advice, spot_checks: checks, trusted }) {
  const held = `${checks.held} of ${count(checks.asked, "spot check")} held.`;
  return [
    h("p", advice),
    checks.asked > 0 && h("p.small.soft", held),
    !trusted &&
      h("p.small.soft", "The answers disagree too often for one to settle another, so unanswered rows are estimated."),
  ];
}

/** A warning for each column whose direction the answers speak against. */
export function suspectsView(project, suspects) {
  return suspects.map(({ column, message, reversible }) => {
    const problem = h("div.slot");
    const reverse = action(problem, "The column was not reversed.", async () => {
      await project.post("reversals", { column });
      redraw(); // every scale on the screen has to be drawn again
    });
    const warning = notice("warn", `Check “${column}”.`, message, reversible && button("", "Reverse this column", reverse));
    return [warning, problem];
  });
}
