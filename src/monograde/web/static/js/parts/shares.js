// Each grade's share of the rows, with its interval and its bounds.

import { h, heading, whole } from "../dom.js";
import { interval, percent } from "../words.js";

export function sharesView({ grades }, { shares, answers, stated_rules: rules }) {
  if (answers + rules.length === 0) return null;
  const row = (name) => {
    const { share, low, high, least, most } = shares[name];
    const title = `The answers allow ${interval({ low: least, high: most })}`;
    const place = { "--share": share, "--low": low, "--high": high, title };
    return h(
      "li.meter",
      whole(name),
      grades.tint(h("i.spread-of", place), name),
      h(
        "span",
        h("b", percent(share)),
        low < high && [" ", h("span.soft.whole", interval({ low, high }))],
      ),
    );
  };
  const lead = "The share of the rows that would get each grade, with a 95% interval.";
  return h(
    "section.card.stack",
    heading("Each grade’s share", lead),
    h("ul.meters", { "aria-label": "Shares" }, grades.names.map(row).reverse()),
  );
}
