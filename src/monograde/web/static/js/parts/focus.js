// A validation that is aimed at one grade: choosing that grade, and its three figures.

import { field, h, select } from "../dom.js";
import { count, interval, percent } from "../words.js";

/** `focus` is the grade of the validation that is under way, or null. */
export function focusField({ grades }, focus, onchange) {
  const options = [[null, "All grades alike"], ...grades.names.toReversed()];
  const why =
    "Random rows hold few of a rare grade. If you choose a grade, more of the questions go to rows " +
    "that have it or come close, and the figures make up for that.";
  return h(
    "details.small",
    { open: focus !== null },
    h("summary.soft", "Does one grade matter most? (optional)"),
    h("div.stack.snug", h("p.soft", why), field("Grade to check", select(options, focus, onchange))),
  );
}

const fine = (share) => (share > 0 && share < 0.1 ? `${Number((100 * share).toPrecision(2))}%` : percent(share));

export function focusView({ asked, focus: { grade, precision, recall, share } }) {
  const figure = (name, found, meaning, lacking) =>
    h(
      "div.stack.close",
      h("dt", name),
      found &&
        h("dd.line.figure", h("b", fine(found.share)), h("span.whole", `(${interval(found, fine)})`)),
      h("dd.small.soft", found ? meaning : lacking),
    );
  return [
    h("p.soft", `From ${count(asked, "answer")}, with 95% intervals.`),
    h(
      "dl.figures",
      figure(
        "Precision",
        precision,
        `Of the unanswered rows that were graded “${grade}”, this share truly are.`,
        `It has no figure, since no unanswered row was graded “${grade}”.`,
      ),
      figure(
        "Recall",
        recall,
        `Of the unanswered rows that truly are “${grade}”, this share were graded so.`,
        `It has no figure yet, since none of your answers here was “${grade}”.`,
      ),
      figure("Share", share, `This share of the whole table is “${grade}”.`),
    ),
  ];
}
