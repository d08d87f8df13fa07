// See: the map, the curves or the table.

import { h, tabs } from "../dom.js";
import { curvesView } from "../parts/curves.js";
import { mapView } from "../parts/map.js";
import { tableView } from "../parts/table.js";

const LABELS = { map: "Map", curves: "Curves", table: "Table" };
const VIEWS = { map: mapView, curves: curvesView, table: tableView };

export function seeScreen(project, { view, signal }) {
  const current = Object.hasOwn(VIEWS, view) ? view : "map";
  const views = tabs(LABELS, current, (name) => project.link(`see/${name}`));
  return h(
    "div.stack",
    h("div.line.spread", h("h1", "The grading so far"), views),
    h("section.card.stack", VIEWS[current](project, signal)),
  );
}
