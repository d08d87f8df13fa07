// The log, newest first. Any standing answer can be changed, and one's own last step undone.

import { button, fill, h } from "../dom.js";
import { grader } from "../memory.js";
import { action, panel } from "../notices.js";
import { atNumber, when } from "../words.js";
import { caseName } from "./case.js";
import { undoStep } from "./news.js";
import { pager } from "./pager.js";
import { changes, undoing } from "./steps.js";

const STATES = {
  revised: "revised later",
  undone: "undone",
  flagged: "set aside by a change of set-up",
};

export function historyView(project, { revise, changed }) {
  let page = 0;
  let last = null; // this grader's last step
  const problem = h("div.slot");
  const pages = pager((wanted) => {
    page = wanted;
    entries.refresh();
  });
  const undo = action(problem, "Nothing was undone.", async () =>
    changed(await undoStep(project, last.entry, { last: true }).finally(entries.refresh)),
  );
  const undoButton = button("", "Undo my last step", undo, { disabled: true });
  const entries = panel("div", async () => {
    const history = await project.get("history", { page, by: grader.get() });
    last = history.last_step;
    undoButton.disabled = !last;
    undoButton.title = last ? undoing(project, last) : "";
    pages.show(history);
    return h("ol.list", history.steps.map(stepView));
  });

  function what(step) {
    const about = (said) => [h("strong", caseName(step.id)), " ", said];
    const words = {
      start: () => "Project started",
      answer: () => about([project.ofPart(step.part).grades.chips(step.grade), atNumber(step)]),
      skip: () => about("skipped"),
      failure: () => about("got no usable reply"),
      unskip: () => "Asked the skipped cases again",
      rule: () => [h("strong", "Rule"), ` ${step.text}`],
      reason: () => about(`reason: ${step.text}`),
      sign: () => `Signed scorecard ${step.detail.card}`,
      claim: () => "Claimed the unnamed answers",
      name: () => `Named the project “${step.detail.name}”`,
      focus: () => `Aimed the validation at ${step.detail.grade ?? "all grades"}`,
      update: () => changes(step),
      undo: () => undoing(project, step.takes_back, ["Undid", "Brought back"]),
    };
    return words[step.kind]();
  }

  /** A case can be graded again. Any other step can be taken back, whoever took it. */
  function offer(step) {
    const label = { answer: "Change", skip: "Grade", failure: "Grade" }[step.kind];
    const open = () => revise(step.kind === "answer" ? step : { id: step.id });
    if (label) return button(".quiet", label, open, { "aria-label": `${label} case ${step.id}` });
    if (!step.can_undo) return null;
    const takeBack = action(problem, "Nothing was undone.", async () =>
      changed(await undoStep(project, step.entry)),
    );
    return button(".quiet", step.kind === "undo" ? "Bring back" : "Take back", takeBack, {
      "aria-label": undoing(project, step),
    });
  }

  function stepView(step) {
    const standing = step.state === "standing";
    return h(
      standing ? "li.entry" : "li.entry.past",
      h(
        "div",
        h("p", h("span.what", what(step)), !standing && [" ", h("span.badge", STATES[step.state])]),
        standing && step.cause && h("p.small", `It still counts, though ${step.cause}.`),
        step.note && h("p.note", step.note),
        h("p.soft.small", when(step.time), step.by && ` · ${step.by}`),
      ),
      standing && offer(step),
    );
  }

  const element = h(
    "section.card.stack",
    { "aria-label": "History" },
    h("div.line.spread", h("h2", "History"), undoButton),
    problem,
    entries,
    pages,
  );
  element.refresh = () => {
    fill(problem);
    entries.refresh();
  };
  return element;
}
