// Why a case has its grade: its own answers, and the answered cases that bound it.

import { h } from "../dom.js";
import { percent } from "../words.js";
import { comparison } from "./case.js";

export function verdict({ grades }, { grade, source, confidence, clash }) {
  return h(
    "p.line.verdict",
    grades.chip(grade, source),
    h("span", h("strong", source), h("span.soft", ` · ${percent(confidence)} confident`)),
    clash && h("span.badge.warn", "in a clash"),
  );
}

export function answerLine({ grades }, answer) {
  return h(
    "p",
    "Answered ",
    grades.chips(answer),
    answer.by && ` by ${answer.by}`,
    answer.note && h("span.soft", ` “${answer.note}”`),
  );
}

export function boundsView(project, { lowest, highest, below, above }) {
  const { grades } = project;
  const open = lowest === 0 && highest === grades.names.length - 1;
  const leaves = ["The answers so far leave it ", grades.chips({ low: lowest, high: highest })];
  const other = (answer) => [h("span", `Case ${answer.id}`), grades.chips(answer)];
  return h(
    "div.stack",
    h("p", open ? "The answers so far leave every grade open for this case." : leaves),
    below &&
      side("Nearest answered case below", comparison(other(below), "This case", below.columns)),
    above &&
      side("Nearest answered case above", comparison("This case", other(above), above.columns)),
  );
}

const side = (title, table) => h("section.stack.tight", h("h3", title), table);
