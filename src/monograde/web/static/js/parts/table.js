// The graded table, a page at a time. The server sorts and filters.

import { button, field, h, select } from "../dom.js";
import { kept, peeks } from "../memory.js";
import { emptyState, panel } from "../notices.js";
import { percent } from "../words.js";
import { openCase } from "./case-dialog.js";
import { newsView, savedNews } from "./news.js";
import { pager } from "./pager.js";

const SOURCES = [
  [null, "Any"],
  ["answered", "Answered"],
  ["implied", "Implied"],
  ["estimated", "Estimated"],
  ["clash", "In a clash"],
];

const EVERYTHING = {
  page: 0,
  sort: null,
  descending: false,
  search: "",
  grade: null,
  source: null,
};

export function tableView(project, signal) {
  const memory = kept(project, `table/${project.edition}`, EVERYTHING);
  const query = { ...memory.get() };
  const pages = pager((page) => change({ page }));
  const said = newsView(project, changed, { floating: true, signal });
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
    memory.set(Object.assign(query, changes));
    refocus = focus;
    await rows.refresh();
    [...rows.querySelectorAll("button")].find((control) => control.name === refocus)?.focus();
  }

  function changed(news, focus) {
    said.show(news);
    change({}, focus);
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
    const onSaved = (saved) => changed(saved && savedNews(project, saved), name);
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
  const search = h("input", {
    type: "search",
    value: query.search,
    oninput: () => filter("search")(search.value),
  });
  const grades = [[null, "Any"], ...project.grades.names.map((name) => [name, name])];
  return [
    h(
      "div.line",
      field("Search", search),
      field("Grade", select(grades, query.grade, filter("grade"))),
      field("Source", select(SOURCES, query.source, filter("source"))),
    ),
    rows,
    pages,
    said,
  ];
}
