// What an edited scorecard does: its agreement for each grade, and how it differs from another.

import { button, dataTable, h, openDialog } from "../dom.js";
import { peeks } from "../memory.js";
import { notice, panel } from "../notices.js";
import { count, number, percent } from "../words.js";
import { tableDownloads } from "./downloads.js";
import { gradeMeters } from "./meters.js";
import { pager } from "./pager.js";

/** One sentence, which stays in sight while the card is edited. */
export function gist({ faults, compared }, other) {
  if (faults.length > 0)
    return `This card cannot be used yet: it has ${count(faults.length, "fault")}.`;
  if (!compared) return `It cannot be compared with ${other}.`;
  const { changes, moved, rows } = compared;
  if (changes.length === 0 && moved === 0) return `It is the same as ${other}.`;
  if (moved === 0) return `No row gets another grade than from ${other}.`;
  const share = `${number(moved)} of ${count(rows, "row")} (${percent(moved / rows)})`;
  return `${share} ${moved === 1 ? "gets" : "get"} another grade than from ${other}.`;
}

/** For a narrow screen, where `agreementView` is out of sight. */
export function shortAgreement({ by_grade: byGrade = [] }) {
  const shares = byGrade
    .filter(({ rows }) => rows > 0)
    .map(({ grade, agreeing, rows }) => `${grade} ${percent(agreeing / rows)}`);
  return shares.length > 0 && `Agreement: ${shares.join(", ")}.`;
}

export function agreementView({ grades }, { name, agreement, by_grade: byGrade }) {
  const measure = (grade) => {
    const { agreeing, rows } = byGrade.find((one) => one.grade === grade);
    return { share: agreeing / (rows || 1), text: `${number(agreeing)} of ${number(rows)}` };
  };
  return [
    h("p.small", h("b", `${name}.`), " ", agreement),
    h("p.soft.small", "Of the rows with each predicted grade, the card gives that grade to:"),
    gradeMeters(grades, "Agreement by grade", measure),
  ];
}

/** `pair()` gives the two cards, as the server takes them. */
export function comparisonView(project, effect, other, pair) {
  const { compared, incomparable } = effect;
  if (!compared) return notice("warn", gist(effect, other), incomparable);
  const { grades } = project;
  const move = ([was, own]) =>
    Object.entries(own)
      .filter(([now, rows]) => rows > 0 && now !== was)
      .map(([now, rows]) =>
        h("li", grades.chip(was), " to ", grades.chip(now), ` ${count(rows, "row")}`),
      );
  const changes = compared.changes.map(({ text }) => h("li", `${text}.`));
  return [
    h("p.small", gist(effect, other)),
    compared.moved > 0 && [
      h(
        "ul.stack.tight.small",
        { "aria-label": "Moves" },
        Object.entries(compared.moves).map(move),
      ),
      h(
        "div",
        button("", "Show these rows", () => openMoved(project, pair())),
      ),
    ],
    changes.length > 0 && [
      h("h3", "What differs"),
      h("ul.stack.tight.small", { "aria-label": "Changes" }, changes),
    ],
  ];
}

function openMoved(project, pair) {
  const { grades } = project;
  let page = 0;
  const pages = pager((wanted) => rows.refresh((page = wanted)));
  const line = ({ id, was, now, cells }) => [id, grades.chip(was), grades.chip(now), ...cells];
  const rows = panel("div", async () => {
    const found = await project.post("scorecard/moves", { ...pair, page });
    pages.show(found);
    peeks.glimpse(project, found.rows);
    const headings = ["Case", "Was", "Now", ...found.columns];
    return dataTable("The rows that move", headings, found.rows.map(line));
  });
  const fetchAs = (format) => project.postForFile(`scorecard/moves/${format}`, pair);
  const downloads = tableDownloads(`${project.title}-moved`, fetchAs);
  openDialog("The rows that move", h("div.stack.dialog-end", rows, pages, downloads));
}
