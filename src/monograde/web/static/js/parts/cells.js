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
    peeks.glimpse(project, cells);
    current ??= cells[0].id;
    return [keyView(), scroller("Cells", (innerWidth < NARROW ? narrowView : wideView)(cells))];
  });

  async function changed(news) {
    if (news) said.show(news);
    onchange();
    const scrolled = table.querySelector(".scroll")?.scrollLeft;
    await table.refresh();
    table.querySelector(".scroll")?.scrollTo(scrolled, 0);
    table.querySelector("td [tabindex='0']")?.focus({ preventScroll: true });
  }

  const head = (text, attributes) => h("th", { scope: "col", ...attributes }, text);
  const side = (text) => h("th", { scope: "row" }, whole(text));
  const framed = (width, heads, bodies) =>
    h("table.cells", { onkeydown: (event) => move(event, width) }, h("thead", heads), bodies);

  function wideView(cells) {
    const runs = runsOf(cells);
    const across = acrossValues(runs);
    const down = across ? columns.slice(0, -1) : columns;
    const width = across?.length ?? 1;
    const names = down.map(({ name }) => head(name, { rowspan: across && 2 }));
    const rowView = (row) =>
      h(
        "tr",
        row[0].values.slice(0, down.length).map(side),
        row.map((cell) => h("td", cellView(cell))),
      );
    const heads = [
      h("tr", names, head(across ? columns.at(-1).name : "Grade", { colspan: width })),
      across &&
        h(
          "tr",
          across.map((text) => head(whole(text))),
        ),
    ];
    return framed(width, heads, h("tbody", (across ? runs : cells.map((c) => [c])).map(rowView)));
  }

  /** Only the last input has a column. The others head each run of rows. */
  function narrowView(cells) {
    const shared = (text, at) => h("div", h("span.plain", `${columns[at].name}: `), whole(text));
    const runView = (run) =>
      h(
        "tbody",
        columns.length > 1 &&
          h(
            "tr",
            h("th", { scope: "rowgroup", colspan: 2 }, run[0].values.slice(0, -1).map(shared)),
          ),
        run.map((cell) => h("tr", side(cell.values.at(-1)), h("td", cellView(cell)))),
      );
    const heads = h("tr", head(columns.at(-1).name), head("Grade", { colspan: 1 }));
    return framed(1, heads, runsOf(cells).map(runView));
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
      title: `${inputs}: ${state}`,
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

/** The cells in groups that differ in the last input alone. */
const runsOf = (cells) => [
  ...Map.groupBy(cells, ({ values }) => JSON.stringify(values.slice(0, -1))).values(),
];

/** The last input's values, if they are few and the same in each of several runs. */
function acrossValues(runs) {
  const [across, ...others] = runs.map((run) => run.map(({ values }) => values.at(-1)));
  const regular = others.every((values) => JSON.stringify(values) === JSON.stringify(across));
  return others.length > 0 && regular && across.length <= MOST_ACROSS ? across : null;
}

function move(event, width) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -width, ArrowDown: width }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  buttons[buttons.indexOf(event.target) + step]?.focus();
}

function keyView() {
  const sample = (style, label) => h("li.row", h(`span.graded.${style}`, label));
  return h(
    "div.line.spread",
    h("p.soft", "Choose any cell to set its grade. The arrow keys move between cells."),
    h(
      "ul.line.key.small.sampled",
      { "aria-label": "Key" },
      sample("answered", "answered"),
      sample("implied", "implied"),
      sample("estimated", "estimated"),
      sample("answered.clash", "in a clash"),
    ),
  );
}
