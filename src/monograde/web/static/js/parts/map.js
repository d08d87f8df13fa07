// The table on two columns: a heat map of the commonest grade, with one facet per slice of a grid.

import { field, h, scroller, select } from "../dom.js";
import { peeks } from "../memory.js";
import { panel } from "../notices.js";
import { count, number } from "../words.js";

const NARROW = 700; // pixels; a smaller window gets fewer cells across
const FACET_CELL = 52; // pixels beneath a cell of a facet; wider labels are set upright
const WIDEST_LEVEL = 100; // pixels, of a label beneath any cell

const ruler = document.createElement("canvas").getContext("2d");

/** In pixels. A count of letters will not do: "60.2%+" is much wider than "little". */
function widest(labels) {
  const { fontSize } = getComputedStyle(document.documentElement);
  ruler.font = `450 ${0.74 * parseFloat(fontSize)}px ${getComputedStyle(document.body).fontFamily}`;
  const tabular = (label) => label.replace(/\d/g, "0");
  return Math.ceil(1.05 * Math.max(...labels.map((text) => ruler.measureText(tabular(text)).width)));
}

/** It opens on the two columns that matter most; a grid, on those that leave the fewest facets. */
export const mapView = (project) =>
  panel("div.stack", async () => {
    const curves = project.grid ? [] : await project.get("curves");
    const weight = ({ name }) => curves.find((curve) => curve.name === name)?.share ?? 0;
    const first = (a, b) => weight(b) - weight(a) || b.distinct - a.distinct;
    return chosenMap(project, project.columns.toSorted(first));
  });

function chosenMap(project, [x, y = x]) {
  const names = project.columns.map((column) => column.name);
  const axes = { x: x.name, y: y.name };
  const drawing = panel("div.facets.line.ended", async () => {
    const map = await project.get("map", { ...axes, narrow: innerWidth < NARROW });
    if (project.grid) peeks.glimpseAll(project);
    return [caption(map), map.facets.map((facet) => facetView(project.grades, map, facet))];
  });
  const menus = {};
  for (const [axis, other] of ["xy", "yx"]) {
    menus[axis] = select(names, axes[axis], (name) => {
      if (axes[other] === name) axes[other] = axes[axis];
      axes[axis] = name;
      menus[other].selectedIndex = names.indexOf(axes[other]);
      drawing.refresh();
    });
  }
  return [
    names.length > 1 && h("div.line", field("Across", menus.x), field("Up", menus.y)),
    drawing,
    key(project.grades),
  ];
}

function caption({ facets }) {
  const cells = facets.flatMap((facet) => facet.cells);
  const remarks = [
    cells.every((cell) => cell.settled === 0) && "No row is settled yet, so this is a guess.",
    cells.some((cell) => cell.rows > 1) && "A cell shows the commonest grade among its rows.",
  ];
  return h("p.slot.soft", remarks.filter(Boolean).join(" "));
}

function facetView(grades, { x, y }, { where, cells }) {
  const title = where.map((pair) => pair.join(": ")).join(", ");
  const slice = ([name, value]) => h("div", h("span.soft.plain", `${name}: `), value);
  const byPlace = new Map(cells.map((cell) => [`${cell.x},${cell.y}`, cell]));
  const longest = (labels) => Math.max(...labels.map((label) => label.length));
  const side = Math.min(widest(y.labels) + 8, 200);
  const room = title ? FACET_CELL : (Math.min(innerWidth, 1100) - 110 - side) / x.labels.length - 3;
  const row = (label, up) =>
    h(
      "tr",
      h("th", { scope: "row", title: label }, h("span.clipped", label)),
      x.labels.map((_, across) => h("td", cellView(grades, byPlace.get(`${across},${up}`)))),
    );
  const table = h(
    widest(x.labels) > Math.min(room, WIDEST_LEVEL) ? "table.map.upright" : "table.map",
    h("colgroup", h("col"), h("col", { span: x.labels.length })),
    y.name && h("thead", h("tr", h("th.axis", { colspan: x.labels.length + 1 }, `↑ ${y.name}`))),
    h("tbody", y.labels.map(row).reverse()),
    h(
      "tfoot",
      h(
        "tr",
        h("td"),
        x.labels.map((label) => h("th", { scope: "col", title: label }, h("span.clipped", label))),
      ),
      h("tr", h("td"), h("th.axis", { colspan: x.labels.length }, `${x.name} →`)),
    ),
  );
  return h(
    "figure",
    {
      "--across": x.labels.length,
      "--side": `${side}px`,
      "--mark": longest(grades.marks),
    },
    title && h("figcaption", where.map(slice)),
    scroller(title || "Map", table),
  );
}

function cellView(grades, cell) {
  if (!cell) return null;
  const { grade, rows, answered, settled } = cell;
  const source = answered ? "answered" : settled ? "implied" : "estimated";
  const words =
    rows === 1
      ? `${grades.names[grade]}, ${source}`
      : `${count(rows, "row")}, most often ${grades.names[grade]}; ${number(settled)} settled, ${number(answered)} answered`;
  const attributes = { role: "img", title: words, "aria-label": words };
  return grades.tint(square(settled / rows, answered > 0, attributes, grades.marks[grade]), grade);
}

function square(settled, answered, attributes = {}, mark = "") {
  const element = h("div.cell", { ...attributes, "--settled": settled }, mark);
  element.classList.toggle("full", settled === 1);
  element.classList.toggle("answered", answered);
  return element;
}

function key(grades) {
  const swatch = (name, grade) => {
    const mark = grades.marks[grade];
    return h("li.row", grades.tint(square(1, false, {}, mark), grade), mark !== name && name);
  };
  const sample = (label, settled, answered) =>
    h("li.row.neutral", square(settled, answered), label);
  return h(
    "div.line.spread.divided",
    h("ul.line.key.small", { "aria-label": "Grades" }, grades.names.map(swatch)),
    h(
      "ul.line.key.small.soft",
      sample("estimated", 0, false),
      sample("partly settled", 0.5, false),
      sample("settled", 1, false),
      sample("holds an answer", 1, true),
    ),
  );
}
