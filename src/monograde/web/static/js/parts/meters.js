// A bar for each grade, the highest at the top.

import { h, whole } from "../dom.js";

/** `measure(name)` gives a bar's `share` and `text`, and may give an interval, `low` to `high`. */
export function gradeMeters(grades, label, measure) {
  const meter = (name) => {
    const { share, low, high, text, title } = measure(name);
    const place = { "--share": share, "--low": low, "--high": high, title };
    const bar = h(low < high ? "i.spread-of" : "i", place);
    return h("li.meter.subgrid", whole(name), grades.tint(bar, name), h("span", text));
  };
  return h("ul.meters", { "aria-label": label }, grades.names.map(meter).reverse());
}
