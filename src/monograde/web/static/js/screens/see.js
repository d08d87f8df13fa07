// See: the map, the curves or the table.

import { h } from "../dom.js";
import { curvesView } from "../parts/curves.js";
import { mapView } from "../parts/map.js";
import { tableView } from "../parts/table.js";

const VIEWS = {
  map: ["Map", mapView],
  curves: ["Curves", curvesView],
  table: ["Table", tableView],
};

export function seeScreen(project, { view }) {
  const current = Object.hasOwn(VIEWS, view) ? view : "map";
  const tabs = Object.entries(VIEWS).map(([name, [label]]) =>
    h(
      "a",
      { href: project.link(`see/${name}`), "aria-current": name === current && "page" },
      label,
    ),
  );
  return h(
    "div.stack",
    h(
      "div.line.spread",
      h("h1", "The grading so far"),
      h("nav.tabs", { "aria-label": "Views" }, tabs),
    ),
    h("section.card.stack", VIEWS[current][1](project)),
  );
}
