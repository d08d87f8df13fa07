// Why a case has its grade: its own answers, what they clash with, and what bounds it.

import { h } from "../dom.js";
import { percent } from "../words.js";
import { caseName, comparison } from "./case.js";
import { signed } from "./steps.js";

/** The grade, where it comes from, and the case's own answers. */
export function verdictView({ grades }, { grade, source, confidence, clash, answers }) {
  const answer = (given) => h("p", "Answered ", grades.chips(given.grade), " ", signed(given));
  return h(
    "div.stack.tight",
    h(
      "p.line.verdict",
      grades.chip(grade, source),
      h("span", h("strong", source), h("span.soft", ` · ${percent(confidence)} confident`)),
      clash && h("span.badge.warn", "in a clash"),
    ),
    answers.map(answer),
  );
}

/** Whatever else accounts for the grade. */
export function groundsView(project, why) {
  return why.source !== "answered" && boundsView(project, why);
}

export function boundsView(project, { lowest, highest, floor, ceiling, source, grade }) {
  const { grades } = project;
  const [low, high, given] = [lowest, highest, grade].map((name) => grades.names.indexOf(name));
  const span = grades.chips([lowest, highest]);
  let lead = ["The answers so far leave it ", span];
  if (low === 0 && high === grades.names.length - 1) {
    lead = "The answers so far leave every grade open for this case.";
  } else if (source === "estimated" && (low === high || given < low || given > high)) {
    lead = [
      "Taken strictly, the answers would make it ",
      span,
      ". They vary too much to rely on that, so its grade is estimated.",
    ];
  }
  const other = (bound) => [h("span", caseName(bound.id)), grades.chip(bound.grade)];
  return h(
    "div.stack",
    h("p", lead),
    floor && side(`At least ${lowest}`, comparison(other(floor), "This case", floor.columns)),
    ceiling && side(`At most ${highest}`, comparison("This case", other(ceiling), ceiling.columns)),
  );
}

const side = (title, table) => h("section.stack.tight", h("h3", title), table);
