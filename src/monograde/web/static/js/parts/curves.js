// Each column's learned curve, all on one scale.

import { h, svg } from "../dom.js";
import { emptyState, panel } from "../notices.js";
import { percent } from "../words.js";

const WIDTH = 300;
const HEIGHT = 130;

export function curvesView(project) {
  return panel("div.stack", async () => {
    const { curves } = await project.get("curves");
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
        "How much each column lifts the grade, as learned from your answers. The taller a curve, the more its column matters.",
      ),
      h("div.curves", curves.map(curveView)),
    ];
  });
}

function curveView({ name, share, joined, points, ticks }) {
  const stepped = points.length === ticks.length; // every value has a label, centred beneath it
  const margin = stepped ? WIDTH / ticks.length / 2 : 0;
  const across = (at) => (margin + at * (WIDTH - 2 * margin)).toFixed(1);
  const up = (height) => (HEIGHT - height * (HEIGHT - 6)).toFixed(1);
  const path = points.map(([at, height]) => `${across(at)},${up(height)}`).join(" ");
  const anchor = (at) => (stepped ? "middle" : at === 0 ? "start" : "end");
  const short = (label) => {
    const room = Math.floor(44 / ticks.length);
    return label.length > room ? `${label.slice(0, room - 1)}…` : label;
  };
  const weight = `${percent(share)} of the weight`;
  const drawing = svg(
    "svg.curve",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT + 20}`, role: "img", "aria-label": `${name}: ${weight}` },
    joined &&
      svg("polygon.area", { points: `${across(0)},${HEIGHT} ${path} ${across(1)},${HEIGHT}` }),
    [0, 0.5, 1].map((height) =>
      svg("line.rule", { x1: 0, x2: WIDTH, y1: up(height), y2: up(height) }),
    ),
    joined && svg("polyline.path", { points: path }),
    (stepped || !joined) &&
      points.map(([at, height]) => svg("circle.mark", { cx: across(at), cy: up(height), r: 4 })),
    ticks.map(([at, label]) =>
      svg(
        "text",
        { x: across(at), y: HEIGHT + 18, "text-anchor": anchor(at) },
        svg("title", label),
        short(label),
      ),
    ),
  );
  return h("figure", h("figcaption.line.spread", name, h("span.soft.plain", weight)), drawing);
}
