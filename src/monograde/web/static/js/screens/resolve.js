// Resolve: doubted columns, clashes side by side, answers worth a second look, and the history.

import { button, h, heading } from "../dom.js";
import { action, emptyState, panel } from "../notices.js";
import { openCase } from "../parts/case-dialog.js";
import { caseName } from "../parts/case.js";
import { clashView } from "../parts/clash.js";
import { historyView } from "../parts/history.js";
import { newsView, savedNews, undoStep } from "../parts/news.js";
import { suspectsView } from "../parts/outlook.js";
import { signatureView } from "../parts/signature.js";
import { ruledOutView } from "../parts/tree.js";
import { capital, clashCount, count } from "../words.js";

export function resolveScreen(project, { signal }) {
  const said = newsView(project, changed, { floating: true, signal });
  const title = h("h1", { tabindex: -1 }, "Check the answers");

  function changed(news) {
    if (news) said.show(news);
    if (news) title.focus({ preventScroll: true });
    for (const part of [clashes, slips, history, signature]) part.refresh();
  }

  const onSaved = (saved) => changed(saved && savedNews(project, saved));
  const revise = (answer) => openCase(project, answer.id, { onSaved, replaces: answer.entry });
  const withdraw = async ({ entry }) => changed(await undoStep(project, entry));
  const history = historyView(project, { revise, changed });
  const signature = signatureView(project, changed);
  // A column that points the wrong way makes right answers clash, so the two are shown together.
  const clashes = panel("div.stack", async () => {
    const [worst, status] = await Promise.all([project.get("clashes"), project.get("status")]);
    const doubted = status.column_evidence;
    return [
      suspectsView(project, doubted),
      ruledOutView(project, status, revise),
      (worst.total > 0 || status.against_parts === 0) &&
        h(
          "section.card.stack",
          clashesView(project, worst, doubted.length > 0, { revise, withdraw }),
        ),
    ];
  });
  const slips = panel("div", async () =>
    slipsView(project, await project.get("review"), onSaved, withdraw),
  );

  const why =
    "A slip often causes no clash. Nothing else backs these answers up; the likeliest slip comes first.";
  return h(
    "div.stack.loose",
    h("div.line.spread", title, signature),
    clashes,
    h("div.halves", h("section.card.stack", heading("Worth a second look", why), slips), history),
    said,
  );
}

function clashesView(project, { total, clashes, likely_slips: slips }, doubted, remedies) {
  if (total === 0) {
    return emptyState("No clashes", "All the answers agree with the directions of the columns.");
  }
  const lead = doubted
    ? "Check the column above first: if it points the wrong way, these answers may all be right."
    : `Changing ${count(slips.length, "answer")} is enough. Until then, answers in a clash settle nothing.`;
  const pair = (clash) =>
    h("li", clashView(project, clash, { ...remedies, slips: doubted ? [] : slips }));
  return [
    heading(clashCount(total), lead),
    h("ul.clashes", clashes.map(pair)),
    total > clashes.length &&
      h(
        "p.soft.small",
        `These are the ${clashes.length} worst. The others follow as you resolve them.`,
      ),
  ];
}

function slipsView(project, { total, entries }, onSaved, withdraw) {
  if (total === 0) return h("p.soft", "Nothing to look at again.");
  const problem = h("div.slot");
  const answer = ({ id, values }) => {
    const pairs = Object.entries(values).map(([name, text]) => `${name}: ${text ?? "blank"}`);
    const summary = pairs.join(" · ");
    return [
      h("div", h("strong", caseName(id)), h("p.soft.small.clipped", { title: summary }, summary)),
      button("", "Look again", () => openCase(project, id, { onSaved, blind: true }), {
        "aria-label": `Look again at case ${id}`,
      }),
    ];
  };
  const reason = (given) => [
    h(
      "div",
      h("strong", "A reason for ", caseName(given.id, "case")),
      h("p.soft.small", capital(given.text)),
    ),
    button(
      "",
      "Withdraw",
      action(problem, "Nothing was withdrawn.", () => withdraw(given)),
      {
        "aria-label": `Withdraw the reason: ${given.text}`,
      },
    ),
  ];
  const item = (entry) => h("li.entry", (entry.kind === "reason" ? reason : answer)(entry));
  return h(
    "div.stack",
    h("ul.list", entries.map(item)),
    problem,
    total > entries.length &&
      h("a", { href: project.link("grade/review") }, `Go through all ${total}, one at a time`),
  );
}
