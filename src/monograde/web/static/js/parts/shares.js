// Each grade's share of the rows, with its interval and its bounds.

import { h, heading } from "../dom.js";
import { interval, percent } from "../words.js";
import { gradeMeters } from "./meters.js";

export function sharesView({ grades, link }, { shares, answers, stated_rules: rules }) {
  if (answers + rules.length === 0) return null;
  const measure = (name) => {
    const { share, low, high, least, most } = shares[name];
    const span = low < high && [" ", h("span.soft.whole", `(${interval({ low, high })})`)];
    const title = `The answers allow ${interval({ low: least, high: most })}`;
    return { share, low, high, title, text: [h("b", percent(share)), span] };
  };
  const lead = "The share of the rows that would get each grade, with a 95% interval.";
  return h(
    "section.card.stack",
    heading("Each grade’s share", lead),
    gradeMeters(grades, "Shares", measure),
    h("p.small", h("a", { href: link("see/top") }, "Can you take on only a few? See the top rows")),
  );
}
