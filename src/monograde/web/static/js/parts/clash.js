// Two answers that break the order, side by side.

import { button, h } from "../dom.js";
import { caseName, comparison } from "./case.js";
import { signed } from "./steps.js";

/** With `revise(answer)`, each side can be changed. `slips` are the entries most likely wrong. */
export function clashView({ grades }, { lower, higher, columns }, { revise, slips = [] } = {}) {
  const sameCase = lower.id === higher.id;
  const side = (answer) => {
    const whose = sameCase ? ` by ${answer.by ?? "the unnamed grader"}` : "";
    const label = `Change this answer, for case ${answer.id}${whose}`;
    return [
      h("span", caseName(answer.id)),
      grades.chips(answer.grade),
      slips.includes(answer.entry) && h("span.badge.warn", "likely slip"),
      signed(answer) && h("p", signed(answer)),
      revise &&
        h(
          "p",
          button(".link", "Change this answer", () => revise(answer), { "aria-label": label }),
        ),
    ];
  };
  let cause = "No column favours the case on the left, yet it got the higher grade.";
  if (columns.every((pair) => pair.lower === pair.higher)) {
    cause = "These cases are equal in every column, yet their grades differ.";
  }
  if (sameCase) cause = "Two graders gave this one case different grades.";
  return [h("p.soft.small", cause), comparison(side(lower), side(higher), columns)];
}
