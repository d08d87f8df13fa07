// One part's whole table, in which any cell can be given a grade.

import { h, scroller, whole } from "../dom.js";
import { grader, peeks } from "../memory.js";
import { notice, panel } from "../notices.js";
import { count } from "../words.js";
import { openCase } from "./case-dialog.js";
import { tableDownloads } from "./downloads.js";
import { newsView, savedNews } from "./news.js";

const NARROW = 700; // pixels; a smaller window gets a row for each cell
const MOST_ACROSS = 7; // values of the last input that get a column each

/** `project` is that of one part. `onchange` hears of each step taken here. */
export function cellsView(project, { signal, onchange }) {
  const { part, columns, grades } = project;
  const said = newsView(project, changed, { floating: true, signal });
  let current = null; // the id of the one cell at which Tab stops

  const table = panel("div.stack", async () => {
    const { total, cells } = await project.get("cells", { part });
    if (cells.length === 0) {
      const instead = "Answer its questions, or download the table to read it.";
      return notice("", `Its ${count(total, "cell")} are too many to show here.`, instead);
    }
    peeks.glimpse(
      project,
      cells.map(({ id }) => id),
    );
    current ??= cells[0].id;
    return [keyView(), scroller("Cells", tableView(cells))];
  });

  async function changed(news) {
    if (news) said.show(news);
    onchange();
    const scrolled = table.querySelector(".scroll")?.scrollLeft;
    await table.refresh();
    table.querySelector(".scroll")?.scrollTo(scrolled, 0);
    table.querySelector("td [tabindex='0']")?.focus({ preventScroll: true });
  }

  function tableView(cells) {
    const across = acrossValues(cells);
    const down = across ? columns.slice(0, -1) : columns;
    const width = across?.length ?? 1;
    const head = (text, attributes) => h("th", { scope: "col", ...attributes }, text);
    const names = down.map(({ name }) => head(name, { rowspan: across && 2 }));
    const rows = Array.from({ length: cells.length / width }, (_, row) =>
      cells.slice(row * width, (row + 1) * width),
    );
    const rowView = (row) =>
      h(
        "tr",
        row[0].values.slice(0, down.length).map((text) => h("th", { scope: "row" }, whole(text))),
        row.map((cell) => h("td", cellView(cell))),
      );
    return h(
      across ? "table.cells.across" : "table.cells",
      { onkeydown: (event) => move(event, width) },
      h(
        "thead",
        h("tr", names, head(across ? columns.at(-1).name : "Grade", { colspan: width })),
        across &&
          h(
            "tr",
            across.map((text) => head(whole(text))),
          ),
      ),
      h("tbody", rows.map(rowView)),
    );
  }

  function cellView({ id, values, grade, source, clash, answers }) {
    const inputs = columns.map(({ name }, at) => `${name} ${values[at] ?? "blank"}`).join(", ");
    const given = answers.at(-1)?.grade ?? grade;
    const state = `${grades.words(given)}, ${source}${clash ? ", in a clash" : ""}`;
    const replaces = answers.findLast(({ by }) => by !== grader.get())?.entry ?? null;
    const onSaved = (saved) => changed(saved && savedNews(project, saved));
    const attributes = {
      type: "button",
      tabindex: id === current ? 0 : -1,
      title: `${id}: ${state}`,
      "aria-label": `${inputs}: ${state}`,
      onfocus({ target }) {
        table.querySelector("td [tabindex='0']").tabIndex = -1;
        [target.tabIndex, current] = [0, id];
      },
      onclick: () => openCase(project, id, { onSaved, replaces }),
    };
    return grades.tint(
      h(`button.graded.${source}.${clash ? "clash" : ""}`, attributes, grades.words(given)),
      grade,
    );
  }

  const fetchAs = (format) => project.postForFile(`part-table.${format}`, { part });
  return [
    h("section.card.stack", table, tableDownloads(`${project.title}-${part}`, fetchAs)),
    said,
  ];
}

/** The last input's values, if they are few and recur under every combination of the others. */
function acrossValues(cells) {
  const across = [...new Set(cells.map(({ values }) => values.at(-1)))];
  const others = ({ values }) => JSON.stringify(values.slice(0, -1));
  const regular = (cell, at) =>
    cell.values.at(-1) === across[at % across.length] &&
    others(cell) === others(cells[at - (at % across.length)]);
  const roomy = innerWidth >= NARROW && across.length <= MOST_ACROSS && cells[0].values.length > 1;
  return roomy && cells.length % across.length === 0 && cells.every(regular) ? across : null;
}

function move(event, width) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -width, ArrowDown: width }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  buttons[buttons.indexOf(event.target) + step]?.focus();
}

function keyView() {
  const sample = (style, label) => h("li", h(`span.graded.${style}`, label));
  return h(
    "div.line.spread",
    h("p.soft", "Choose any cell to set its grade. The arrow keys move between cells."),
    h(
      "ul.line.key.sampled",
      { "aria-label": "Key" },
      sample("answered", "answered"),
      sample("implied", "implied"),
      sample("estimated", "estimated"),
      sample("answered.clash", "in a clash"),
    ),
  );
}
