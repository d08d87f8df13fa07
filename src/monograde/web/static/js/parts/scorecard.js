// The scorecard: points for each column, cut-offs, and the rules that override them.

import { cardEdit } from "../card-edits.js";
import { button, h, heading, whole } from "../dom.js";
import { action, notice, panel } from "../notices.js";
import { capital, listed } from "../words.js";
import { cardBench } from "./card-bench.js";
import { signedView } from "./card-signing.js";
import { downloadsView } from "./downloads.js";
import { newsView } from "./news.js";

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

export function scorecardView(project, signal) {
  const memory = cardEdit(project); // the editor's draft
  const said = newsView(project, show, { floating: true, signal });
  let opening = null; // a remark on the card with which the editor opens
  let shown = new AbortController(); // the editor takes dropped files only while it is open

  const view = panel("div.stack", async () => {
    shown.abort();
    shown = new AbortController();
    const current = await project.get("scorecard");
    const misfit = await memory.carry();
    if (misfit) return [misfitView(misfit), readingView(current)];
    if (!memory.get()?.open) return readingView(current);
    const offers = await project.get("scorecard/offers");
    const open = AbortSignal.any([signal, shown.signal]);
    return cardBench(project, {
      current,
      offers,
      memory,
      forms: FORMS,
      opening,
      signal: open,
      leave,
    });
  });

  async function show(news) {
    await view.refresh();
    said.show(news);
    view.querySelector("h2")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  function leave({ done, signing }) {
    if (done) memory.forget();
    else memory.set({ ...memory.get(), open: false });
    show(signing && signedNews(signing));
  }

  /** With no `fit`, a draft that was left open goes on. */
  async function edit(fit, otherwise) {
    const { sections, remark } =
      (!fit && memory.get()) || (await project.post("scorecard/fits", fit ?? otherwise));
    memory.set({ sections, open: true, before: fit && memory.get()?.sections });
    opening = remark;
    await show(null);
  }

  const misfitView = (cause) =>
    notice(
      "warn",
      "Your unsigned edit no longer fits the set-up.",
      `${capital(cause)}. Undo that change to get the edit back. A new edit takes its place.`,
      button("", "Discard the edit", () => leave({ done: true })),
    );

  function readingView(outline) {
    const { signed, agreement, parts } = outline;
    const problem = h("div.slot");
    const open = action(problem, "The editor did not open.", () =>
      edit(null, { fresh: !!signed?.misfit }),
    );
    const label = memory.get() ? "Go on with your unsigned edit" : "Edit, sign or compare";
    const card = h(
      "section.card.stack.loose",
      h(
        "div.stack.tight",
        h(
          "div.line.spread",
          h("h2", { tabindex: -1 }, "The scorecard"),
          button(".link.small", label, open),
        ),
        h("p.soft.small", `It grades every case, new ones too. ${agreement}`),
        h("p.soft.small", `By predicted grade: ${outline.by_grade.join("; ")}.`),
      ),
      problem,
      signed && signedView(project, signed, edit),
      parts.length === 0 && sectionView(project, outline),
      parts.map(([title, own]) => [heading(title, own.agreement), sectionView(project, own)]),
    );
    return h("div.halves.scorecard", card, downloadsView(project, FORMS));
  }

  return [said, view];
}

const signedNews = ({ repeated }) =>
  repeated
    ? { headline: "Nothing has changed.", detail: "This card was signed already." }
    : { headline: "Signed.", detail: "The history on the Resolve screen can take that back." };

function sectionView({ grades }, { formulas, points, cutoffs, overrides, unused }) {
  const part = (title, ...content) => h("section.stack.snug", h("h3", title), content);
  const band = ({ label, points: given }) => h("li", whole(label), " ", h("b", String(given)));
  const column = ({ column: name, bands }) =>
    h("li.stack.close", h("span", name), h("ul.bands", bands.map(band)));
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
    formulas.length > 0 &&
      part(
        "Work out",
        h(
          "ul.list",
          formulas.map((line) => h("li", line)),
        ),
      ),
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
