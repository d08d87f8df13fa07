// The graded table, a page at a time. The server sorts and filters.

import { button, field, fill, h, select } from "../dom.js";
import { peeks } from "../memory.js";
import { emptyState, panel } from "../notices.js";
import { percent } from "../words.js";
import { openCase } from "./case-dialog.js";
import { pager } from "./pager.js";
import { outcome, outcomeView } from "./progress.js";

const SOURCES = [
  [null, "Any"],
  ["answered", "Answered"],
  ["implied", "Implied"],
  ["estimated", "Estimated"],
  ["clash", "In a clash"],
];

export function tableView(project) {
  const query = { page: 0, sort: null, descending: false, search: "", grade: null, source: null };
  const pages = pager((page) => change({ page }));
  const said = h("div.slot.notice", { role: "status" });
  let refocus = null; // the name of the control that had the focus before the table was redrawn

  const rows = panel("div.scroll", async () => {
    const page = await project.get("rows", query);
    pages.show(page);
    peeks.glimpse(
      project,
      page.rows.map((row) => row.id),
    );
    if (page.total === 0)
      return emptyState("No row matches", "Try a shorter search, or another filter.");
    const headings = [
      ["id", "Case"],
      ["grade", "Grade"],
      ["source", "Source"],
      ["confidence", "Confidence"],
    ];
    const own = page.columns.map((name) => [`column:${name}`, name]);
    return h(
      "table.data",
      h("thead", h("tr", [...headings, ...own].map(heading))),
      h("tbody", page.rows.map(rowView)),
    );
  });

  async function change(changes, focus = null) {
    Object.assign(query, changes);
    refocus = focus;
    await rows.refresh();
    [...rows.querySelectorAll("button")].find((control) => control.name === refocus)?.focus();
  }

  function heading([sort, label]) {
    const sorted = query.sort === sort;
    const order = sorted && (query.descending ? "descending" : "ascending");
    const arrow = sorted && h("span", { "aria-hidden": "true" }, query.descending ? "↓" : "↑");
    const reorder = () => change({ sort, descending: sorted && !query.descending, page: 0 }, sort);
    return h(
      "th",
      { scope: "col", "aria-sort": order },
      button(".quiet", [label, arrow], reorder, { name: sort }),
    );
  }

  function rowView({ id, grade, source, confidence, clash, cells }) {
    const name = `case:${id}`;
    const onSaved = (saved) => {
      fill(said, saved && h("div", outcomeView(outcome(project, saved))));
      change({}, name);
    };
    const attributes = { name, "aria-label": `Explain or grade case ${id}` };
    return h(
      "tr",
      h(
        "th",
        { scope: "row" },
        button(".link", id, () => openCase(project, id, { onSaved }), attributes),
      ),
      h("td", project.grades.chip(grade, source)),
      h("td", source, clash && [" ", h("span.badge.warn", "clash")]),
      h("td", percent(confidence)),
      cells.map((cell) => h("td", { title: cell?.length > 30 && cell }, cell)),
    );
  }

  const filter = (name) => (value) => change({ [name]: value, page: 0 });
  const search = h("input", { type: "search", oninput: () => filter("search")(search.value) });
  const grades = [[null, "Any"], ...project.grades.names.map((name, grade) => [grade, name])];
  return [
    h(
      "div.line",
      field("Search", search),
      field("Grade", select(grades, null, filter("grade"))),
      field("Source", select(SOURCES, null, filter("source"))),
    ),
    said,
    rows,
    pages,
  ];
}
