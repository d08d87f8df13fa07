// The scorecard: points for each column, cut-offs, and the rules that override them.

import { h, heading, whole } from "../dom.js";
import { panel } from "../notices.js";
import { capital, listed } from "../words.js";
import { downloadsView } from "./downloads.js";

const FORMS = [
  {
    title: "The scorecard",
    text: "To read, or as a workbook in which you type cases and see their grades.",
    files: { "scorecard.xlsx": "Excel", "scorecard.txt": "Text" },
  },
  {
    title: "The scorecard for a system",
    text: "One SQL expression for a database, or JSON for a program.",
    files: {
      "scorecard-sqlite.sql": "SQLite",
      "scorecard-duckdb.sql": "DuckDB",
      "scorecard-postgres.sql": "PostgreSQL",
      "scorecard.json": "JSON",
      "scorecard.dmn": "DMN",
    },
  },
];

export function scorecardView(project) {
  const card = panel("section.card.stack.loose", async () =>
    outlineView(project, await project.get("scorecard")),
  );
  return h("div.halves.scorecard", card, downloadsView(project, FORMS));
}

function outlineView(project, outline) {
  return [
    heading("The scorecard", `It grades every case, new ones too. ${outline.agreement}`),
    h("p.soft.small", `By predicted grade: ${outline.by_grade.join("; ")}.`),
    outline.signed.map((line) => h("p", line)),
    outline.parts.length === 0 && sectionView(project, outline),
    outline.parts.map(([title, own]) => [heading(title, own.agreement), sectionView(project, own)]),
  ];
}

function sectionView({ grades }, { formulas, points, cutoffs, overrides, unused }) {
  const part = (title, ...content) => h("section.stack.snug", h("h3", title), content);
  const band = ({ label, points: given }) => h("li", whole(label), " ", h("b", String(given)));
  const column = ({ column: name, bands }) =>
    h("li.banded", h("span", name), h("ul.bands", bands.map(band)));
  const cutoff = ({ grade, label }) => h("li", whole(label), " ", grades.chip(grade));
  const override = ({ bound, grade, conditions, stated }) =>
    h(
      "li",
      bound && `${capital(bound)} `,
      grades.chip(grade),
      ` if ${conditions.join(" and ")} `,
      stated && h("span.badge", "stated"),
    );
  return [
    formulas.length > 0 && part("Work out", h("ul.list", formulas.map((line) => h("li", line)))),
    points.length > 0
      ? [
          part("Add up the points", h("ul.list", points.map(column))),
          part("The total gives the grade", h("ul.bands", cutoffs.map(cutoff))),
        ]
      : h(
          "p",
          overrides.length ? "Start from " : "Every case gets ",
          grades.chip(cutoffs[0].grade),
        ),
    overrides.length > 0 &&
      part("Then apply these rules, in order", h("ol.list", overrides.map(override))),
    unused.length > 0 && h("p.soft.small", `Not used: ${listed(unused)}.`),
  ];
}
