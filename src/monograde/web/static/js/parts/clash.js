// Two answers, reasons or stated rules that break the order, side by side.

import { button, h } from "../dom.js";
import { action } from "../notices.js";
import { atNumber, capital } from "../words.js";
import { caseName, comparison } from "./case.js";
import { signed } from "./steps.js";

/** An answer, a reason or a stated rule: what it is, and the grade that it asks for. */
export function claimView(project, claim) {
  const { kind, id, part, bound, grade } = claim;
  const { grades } = project.ofPart(part);
  const what = {
    answer: caseName(id),
    reason: ["A reason for ", ...caseName(id, "case")],
    rule: "A stated rule",
  };
  return [
    h("span", what[kind]),
    h("span", bound && h("span.plain", `${bound} `), grades.chips(grade), atNumber(claim)),
  ];
}

/**
 * With `revise(answer)` and `withdraw(ruleOrReason)`, each side can be changed. `slips` are the
 * entries that are most likely wrong.
 */
export function clashView(project, clash, { revise, withdraw, slips = [] } = {}) {
  const { lower, higher, columns } = clash;
  const answers = [lower, higher].every(({ kind }) => kind === "answer");
  const sameCase = answers && lower.id === higher.id;
  const problem = h("div.slot");

  function remedy(claim) {
    if (claim.kind !== "answer") {
      const label = `Withdraw this ${claim.kind}`;
      const onclick = action(problem, "Nothing was withdrawn.", () => withdraw(claim));
      return button(".link", label, onclick, { "aria-label": `${label}: ${claim.text}` });
    }
    const whose = sameCase ? ` by ${claim.by ?? "the unnamed grader"}` : "";
    const label = `Change this answer, for case ${claim.id}${whose}`;
    return button(".link", "Change this answer", () => revise(claim), { "aria-label": label });
  }

  const side = (claim) => [
    claimView(project, claim),
    slips.includes(claim.entry) && h("span.badge.warn", "likely slip"),
    claim.text && h("p.soft.plain", capital(claim.text)),
    signed(claim) && h("p", signed(claim)),
    revise && h("p", remedy(claim)),
  ];
  const what = lower.grade === higher.grade ? "numbers" : "grades";
  const got = what === "grades" ? "the higher grade" : "a number beyond the other's";
  let cause = `No column favours the case on the left, yet it got ${got}.`;
  if (columns.every((pair) => pair.lower === pair.higher)) {
    cause = `These cases are equal in every column, yet their ${what} differ.`;
  }
  if (sameCase) cause = `Two graders gave this one case different ${what}.`;
  if (!answers) cause = "These two cannot both hold.";
  return [h("p.soft.small", cause), comparison(side(lower), side(higher), columns), problem];
}
