// Entries of the log in words.

import { h } from "../dom.js";
import { atNumber } from "../words.js";

/** A step as a noun: "the answer “high” for case 12". */
export function stepName(project, step) {
  const { grades } = project;
  const names = {
    answer: () => `the answer “${grades.words(step.grade)}${atNumber(step)}” for case ${step.id}`,
    skip: () => `the skip of case ${step.id}`,
    failure: () => `the failed reply for case ${step.id}`,
    unskip: () => "asking the skipped cases again",
    update: () => `the change: ${changes(step)}`,
    undo: () => `taking back ${stepName(project, step.takes_back)}`,
    rule: () => `the rule “${step.text}”`,
    reason: () => `the reason “${step.text}”, for case ${step.id}`,
    name: () => `naming the project “${step.detail.name}”`,
    sign: () => `the signing of scorecard ${step.detail.card}`,
    claim: () => `${step.by}’s claim to the unnamed answers`,
  };
  return names[step.kind]();
}

/** What undoing a step does, given the verbs for taking one back and for bringing one back. */
export const undoing = (project, step, [take, bring] = ["Take back", "Bring back"]) =>
  step.kind === "undo"
    ? `${bring} ${stepName(project, step.takes_back)}`
    : `${take} ${stepName(project, step)}`;

export const changes = (step) => step.changes.join("; ") || "Saved the same columns again";

/** Who gave an answer, and its note. */
export function signed({ by, note }) {
  return (by || note) && h("span.soft.plain.note", by && `by ${by} `, note && `“${note}”`);
}
