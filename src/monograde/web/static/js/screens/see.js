// See: the map, the curves, the table, or its top rows for those who want them.

import { h, tabs } from "../dom.js";
import { kept } from "../memory.js";
import { curvesView } from "../parts/curves.js";
import { mapView } from "../parts/map.js";
import { rankingView } from "../parts/ranking.js";
import { tableView } from "../parts/table.js";

const LABELS = { map: "Map", curves: "Curves", table: "Table" };
const VIEWS = { map: mapView, curves: curvesView, table: tableView, top: rankingView };

const sampleText = (view) =>
  "These rows are a random sample, since the grid is too large to list." +
  (view === "top" ? " Only they are ranked, so the grid may hold better cases." : "");

export function seeScreen(project, { view, signal }) {
  const current = Object.hasOwn(VIEWS, view) ? view : "map";
  const wanted = kept(project, "ranked", project.ranked);
  if (current === "top") wanted.set(true);
  const labels = wanted.get() ? { ...LABELS, top: "Top rows" } : LABELS;
  const views = tabs(labels, current, (name) => project.link(`see/${name}`));
  return h(
    "div.stack",
    h("div.line.spread", h("h1", "The grading so far"), views),
    project.sample && current !== "curves" && h("p.soft", sampleText(current)),
    h("section.card.stack", VIEWS[current](project, signal)),
  );
}
