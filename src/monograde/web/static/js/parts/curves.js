// Each column's learned curve, all on one scale.

import { h, svg, whole } from "../dom.js";
import { emptyState, panel } from "../notices.js";
import { count, percent } from "../words.js";

const WIDTH = 300;
const HEIGHT = 130;
const MOST_BARS = 12; // further levels wait behind a click

export function curvesView(project) {
  return panel("div.stack", async () => {
    const curves = await project.get("curves");
    if (curves.length === 0) {
      const start = h("a.button.primary", { href: project.link("grade") }, "Grade a case");
      return emptyState(
        "No curves yet",
        "After a few answers, this shows how much each column moves the grade, and where.",
        start,
      );
    }
    return [
      h(
        "p.soft",
        "How much each column lifts the grade, as learned from your answers. The taller a curve, or the longer a bar, the more it does.",
      ),
      h("div.curves", curves.toSorted((a, b) => b.share - a.share).map(curveView)),
    ];
  });
}

function curveView({ name, share, kind, points }) {
  const weight = `${percent(share)} of the weight`;
  return h(
    "figure",
    h("figcaption.line.spread", h("span", name), h("span.soft.plain", weight)),
    kind === "measured" ? line(points, `${name}: ${weight}`) : bars(points),
  );
}

function line(points, label) {
  const up = (height) => (HEIGHT - height * (HEIGHT - 6)).toFixed(1);
  const path = points.map(({ at, height }) => `${(at * WIDTH).toFixed(1)},${up(height)}`).join(" ");
  return [
    svg(
      "svg.curve",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT + 4}`, role: "img", "aria-label": label },
      svg("polygon.area", { points: `0,${HEIGHT} ${path} ${WIDTH},${HEIGHT}` }),
      [0, 0.5, 1].map((height) =>
        svg("line.rule", { x1: 0, x2: WIDTH, y1: up(height), y2: up(height) }),
      ),
      svg("polyline.path", { points: path }),
    ),
    h("div.ends", whole(points[0].label), whole(points.at(-1).label)),
  ];
}

/** A bar for each level, the one that lifts most at the top. */
function bars(points) {
  const bar = ({ height, label }) =>
    h(
      "li.meter.subgrid.lift",
      whole(label),
      h("i", { "--share": height, role: "img", "aria-label": `${percent(height)} of the most` }),
    );
  const all = points.map(bar).reverse();
  const rest = all.splice(MOST_BARS);
  return [
    h("ul.meters", all),
    rest.length > 0 &&
      h(
        "details.small",
        h("summary.soft", count(rest.length, "more", "more")),
        h("ul.meters", rest),
      ),
  ];
}
