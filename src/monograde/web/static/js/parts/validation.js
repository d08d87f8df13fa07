// A validation: random rows asked blind, to measure how often the grades are right.

import { field, fill, h, heading, scroller, select } from "../dom.js";
import { action, emptyState, panel } from "../notices.js";
import { count, number, percent } from "../words.js";
import { focusField, focusView } from "./focus.js";

const SIZES = [10, 20, 30, 50, 100];
const USUAL_SIZE = 30;

/**
 * The number of answers that the view "validate" or "validate-20" asks for. The project knows how
 * many it has, and what was last wanted, so any tab carries on.
 */
export const goalOf = (view, round) => Number(view.split("-")[1]) || round.goal || USUAL_SIZE;

/** The latest result, and the form that starts a validation or carries it on. */
export function validationView(project) {
  return h(
    "div.halves.uneven",
    panel("section.card.stack", async () => resultView(project, await project.get("validation"))),
    panel("section.card", async () => roundView(project, await project.get("round"))),
  );
}

function roundView(project, { given, goal, focus }) {
  if (given > 0 && given < goal) {
    const lead = `You have answered ${given} of its ${count(goal, "question")}.`;
    const onward = h("a.button.primary", { href: project.link("grade/validate") }, "Carry on");
    return h("div.stack", heading("A validation is under way", lead), h("div", onward));
  }
  let size = USUAL_SIZE;
  let grade = focus;
  const problem = h("div.slot");
  const onsubmit = action(problem, "The validation was not started.", async () => {
    const round = await project.post("focus", { grade });
    location.hash = project.link(`grade/validate-${round.given + size}`);
  });
  const submit = h("button.primary");
  function aim(chosen) {
    grade = chosen;
    const further = grade === focus ? "Ask more questions" : "Start a new validation";
    fill(submit, given ? further : "Start the validation");
  }
  aim(focus);
  const sizes = SIZES.map((n) => [n, count(n, given ? "more question" : "question")]);
  const title = given ? "Extend the validation" : "Run a validation";
  const lead = given
    ? `It has ${count(given, "answer")}. Further answers are added to those, and narrow the interval.`
    : "You grade rows drawn at random, without seeing their grades. That measures how often the " +
      "grades are right. More questions give a narrower interval.";
  return h(
    "form.stack",
    { onsubmit, "aria-label": title },
    heading(title, lead),
    field(
      "Size",
      select(sizes, size, (chosen) => (size = chosen)),
    ),
    focusField(project, focus, aim),
    problem,
    h("div", submit),
  );
}

const hasCaveat = ({ old, unclear, not_drawn: others }) => old || unclear + others > 0;

function resultView({ grades }, validation) {
  const { asked, accuracy, confusion, message, focus } = validation;
  if (asked === 0) return emptyState("Not measured yet", message);
  const names = Object.keys(confusion).toSorted(
    (a, b) => grades.names.indexOf(a) - grades.names.indexOf(b),
  );
  const used = names.filter((a) => names.some((b) => confusion[a][b] + confusion[b][a] > 0));
  const cell = (answer) => (grade) =>
    h(
      answer === grade ? "td.agrees" : "td",
      confusion[answer][grade] ? number(confusion[answer][grade]) : "·",
    );
  const table = h(
    "table.confusion",
    h("caption", "Your answers down the side, and the grades that the rows had along the top"),
    h(
      "thead",
      h(
        "tr",
        h("td"),
        used.map((name) => h("th", { scope: "col" }, grades.chip(name))),
      ),
    ),
    h(
      "tbody",
      used.map((name) =>
        h("tr", h("th", { scope: "row" }, grades.chip(name)), used.map(cell(name))),
      ),
    ),
  );
  return [
    h(
      "div.line.spread",
      h("h2", focus ? `How well “${focus.grade}” is found` : "Measured accuracy"),
      validation.old && h("span.badge.warn", "old"),
    ),
    focus
      ? focusView(validation)
      : h("p.line.figure", h("b", percent(accuracy)), h("span.soft", "of the grades were right")),
    (!focus || hasCaveat(validation)) && h("p.soft", message),
    scroller("Answers against grades", table),
  ];
}
