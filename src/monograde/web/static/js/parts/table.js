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

/**
 * The rows of a `query`, which the tab keeps under a `name`, and which `change` alters. `onpage`
 * gets each page that comes.
 */
export function pagedRows(project, signal, name, firstQuery, onpage) {
  const memory = kept(project, `${name}/${project.edition}`, firstQuery);
  const query = { ...memory.get() };
  const pages = pager((page) => change({ page }));
  const said = newsView(project, changed, { floating: true, signal });
  let refocus = null; // the name of the control that had the focus before the table was redrawn

  const rows = panel("div.scroll", async () => {
    const page = await project.get("rows", query);
    pages.show(page);
    onpage?.(page);
    peeks.glimpse(project, page.rows);
    if (page.total === 0)
      return emptyState("No row matches", "Try a shorter search, or another filter.");
    const headings = [
      page.top && [null, "Rank"],
      ["id", "Case"],
      ["grade", "Grade"],
      project.number && [null, "Number (95% interval)"],
      ["source", "Source"],
      ["confidence", "Confidence"],
    ].filter(Boolean);
    const rank = (at) => page.top && page.page * page.page_size + at + 1;
    const own = page.columns.map((name) => [`column:${name}`, name]);
    return h(
      "table.data",
      h("thead", h("tr", [...headings, ...own].map(heading))),
      h("tbody", page.rows.map((row, at) => rowView(row, rank(at)))),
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
    if (!sort || query.top) return h("th", { scope: "col" }, label);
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

  function rowView({ id, grade, number, source, confidence, clash, cells }, rank) {
    const name = `case:${id}`;
    const onSaved = (saved) => changed(saved && savedNews(project, saved), name);
    const attributes = { name, "aria-label": `Explain or grade case ${id}` };
    return h(
      "tr",
      rank && h("td", rank),
      h(
        "th",
        { scope: "row" },
        button(".link", id, () => openCase(project, id, { onSaved }), attributes),
      ),
      h("td", project.grades.chip(grade, source)),
      project.number && h("td", number),
      h("td", source, clash && [" ", h("span.badge.warn", "clash")]),
      h("td", percent(confidence)),
      cells.map((cell) => h("td", { title: cell?.length > 30 && cell }, cell)),
    );
  }

  return { query, change, view: [rows, pages, said] };
}

export function tableView(project, signal) {
  const { query, change, view } = pagedRows(project, signal, "table", EVERYTHING);
  const filter = (name) => (value) => change({ [name]: value, page: 0 });
  const search = h("input", {
    type: "search",
    value: query.search,
    oninput: () => filter("search")(search.value),
  });
  const grades = [[null, "Any"], ...project.grades.names];
  return [
    h(
      "div.line",
      field("Search", search),
      field("Grade", select(grades, query.grade, filter("grade"))),
      field("Source", select(SOURCES, query.source, filter("source"))),
    ),
    view,
  ];
}
