// A validation: random rows asked blind, to measure how often the grades are right.

import { field, h, heading, scroller, select } from "../dom.js";
import { kept } from "../memory.js";
import { emptyState, panel } from "../notices.js";
import { count, interval, number, percent } from "../words.js";

const SIZES = [10, 20, 30, 50, 100];
const USUAL_SIZE = 30;

const memory = (project) => kept(project, "validation", { size: USUAL_SIZE, entries: [] });

/** The round that this tab is asking: how many questions it has, and the answers so far. */
export function validationRound(project) {
  const { size, entries } = memory(project).get();
  const given = new Set(entries);
  const keep = () => memory(project).set({ size, entries: [...given] });
  return {
    add: (entry) => keep(given.add(entry)),
    drop: (entry) => keep(given.delete(entry)),
    get over() {
      return given.size >= size;
    },
    get place() {
      return `Validation: ${given.size + 1} of ${size}`;
    },
  };
}

/** The latest result, and the form that starts a round. */
export function validationView(project) {
  let size = USUAL_SIZE;
  function onsubmit(event) {
    event.preventDefault();
    memory(project).set({ size, entries: [] });
    location.hash = project.link("grade/validate");
  }
  const sizes = SIZES.map((n) => [n, count(n, "question")]);
  const lead =
    "You grade rows drawn at random, without seeing their grades. That measures how often the " +
    "grades are right. More questions give a narrower interval.";
  return h(
    "div.halves.uneven",
    panel("section.card.stack", async () => resultView(project, await project.get("validation"))),
    h(
      "form.card.stack",
      { onsubmit, "aria-label": "Run a validation" },
      heading("Run a validation", lead),
      field(
        "Size",
        select(sizes, size, (chosen) => (size = chosen)),
      ),
      h("div", h("button.primary", "Start the validation")),
    ),
  );
}

function resultView({ grades }, validation) {
  const { asked, right, confusion, message } = validation;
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
      h("h2", "Measured accuracy"),
      validation.old && h("span.badge.warn", "old"),
    ),
    h(
      "p.line.figure",
      h("b", percent(right / asked)),
      h("span.soft", `probably ${interval(validation)}`),
    ),
    h("p.soft", message),
    scroller("Answers against grades", table),
  ];
}
