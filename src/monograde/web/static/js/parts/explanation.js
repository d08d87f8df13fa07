// Why a case has its grade: its own answers, what they clash with, and what bounds it.

import { h } from "../dom.js";
import { atNumber, percent } from "../words.js";
import { comparison } from "./case.js";
import { claimView, clashView } from "./clash.js";
import { signed } from "./steps.js";

/** The grade, where it comes from, and the case's own answers. */
export function verdictView({ grades }, { grade, source, confidence, clash, answers }) {
  const answer = (given) =>
    h("p", "Answered ", grades.chips(given.grade), atNumber(given), " ", signed(given));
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

/** What else accounts for the grade, in the server's own sentences, with the cases side by side. */
export function groundsView(project, { summary, clashes, floor, ceiling }) {
  const parts = [
    summary.length > 0 &&
      h(
        "div.stack.tight",
        summary.map((sentence) => h("p", sentence)),
      ),
    clashes.length > 0 && h("section.stack.tight", clashView(project, clashes[0])),
    boundViews(project, { floor, ceiling }),
  ];
  return parts.flat().some(Boolean) && h("div.stack", parts);
}

/** The bounds alone, without the estimate. */
export function boundsView(project, why) {
  const { grades } = project;
  if (why.parts.length > 0)
    return h("p", "The parts so far leave it ", grades.chips([why.lowest, why.highest]));
  const ends = [why.floor?.grade ?? grades.names[0], why.ceiling?.grade ?? grades.names.at(-1)];
  const lead =
    why.floor || why.ceiling
      ? ["The answers so far leave it ", grades.chips(ends)]
      : "No other case bounds this one so far.";
  return h("div.stack", h("p", lead), boundViews(project, why));
}

function boundViews(project, { floor, ceiling }) {
  const twice =
    floor?.source === "answer" && ceiling?.source === "answer" && floor.id === ceiling.id;
  const view = (bound, order) => {
    // Each as it was given: the bound may be weaker, as with a noisy number or several graders.
    const claims = bound.answers.map((claim) => claimView(project, claim));
    const other = [claims[0]?.[0], claims.map(([, given]) => given)];
    const pair = comparison(...order([other, "This case"]), bound.columns);
    return h(
      "section.stack.tight",
      h("p.soft.small", bound.text),
      !(twice && bound === floor) && pair,
    );
  };
  return [
    floor && view(floor, (sides) => sides),
    ceiling && view(ceiling, (sides) => sides.reverse()),
  ];
}
