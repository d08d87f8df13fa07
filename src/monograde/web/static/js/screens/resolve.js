// Resolve: clashes side by side, the answers worth a second look, and the history.

import { button, fill, h } from "../dom.js";
import { emptyState, panel } from "../notices.js";
import { openCase } from "../parts/case-dialog.js";
import { comparison } from "../parts/case.js";
import { historyView } from "../parts/history.js";
import { suspectsView } from "../parts/outlook.js";
import { outcome, outcomeView } from "../parts/progress.js";
import { count } from "../words.js";

export function resolveScreen(project) {
  const said = h("div.slot.notice", { role: "status", tabindex: -1 });

  function changed(news) {
    fill(said, news && h("div", outcomeView(news)));
    said.focus();
    for (const part of [clashes, slips, history, warnings]) part.refresh();
  }

  const onSaved = (saved) => changed(saved && outcome(project, saved));
  const revise = (answer) => openCase(project, answer.id, { onSaved, replaces: answer.entry });
  const history = historyView(project, { revise, changed });
  const clashes = panel("section.card.stack", async () =>
    clashesView(project, await project.get("clashes"), revise),
  );
  const slips = panel("div", async () => slipsView(project, await project.get("review"), onSaved));
  const warnings = panel(
    "div.slot.stack",
    async () => suspectsView(project, (await project.get("outlook")).suspects),
    "",
  );

  const why =
    "A slip often causes no clash. Nothing else backs these answers up; the likeliest slip comes first.";
  return h(
    "div.stack.loose",
    h("h1", "Check the answers"),
    said,
    clashes,
    warnings,
    h(
      "div.halves",
      h(
        "section.card.stack",
        h("div", h("h2", "Worth a second look"), h("p.soft.small", why)),
        slips,
      ),
      history,
    ),
  );
}

function clashesView(project, { total, clashes, to_change: fewest }, revise) {
  if (total === 0)
    return emptyState("No clashes", "All the answers agree with the directions of the columns.");
  const side = (answer) => [
    h("span", `Case ${answer.id}`),
    project.grades.chips(answer),
    answer.suspect && h("span.badge.warn", "likely slip"),
    (answer.by || answer.note) &&
      h("p.soft.plain", answer.by && `by ${answer.by} `, answer.note && `“${answer.note}”`),
    h(
      "p",
      button(".link", "Change this answer", () => revise(answer), {
        "aria-label": `Change this answer, for case ${answer.id}`,
      }),
    ),
  ];
  const pair = ({ lower, higher, columns }) =>
    h("li", comparison(side(lower), side(higher), columns));
  const lead =
    "In each pair no column favours the case on the left, yet it got the higher grade. " +
    `Changing ${count(fewest, "answer")} is enough. Until then, answers in a clash settle nothing.`;
  return [
    h("div", h("h2", count(total, "clash", "clashes")), h("p.soft", lead)),
    h("ul.clashes", clashes.map(pair)),
    total > clashes.length &&
      h(
        "p.soft.small",
        `These are the ${clashes.length} worst. The others follow as you resolve them.`,
      ),
  ];
}

function slipsView(project, { total, cases }, onSaved) {
  if (total === 0) return h("p.soft", "Nothing to look at again.");
  const item = ({ id, summary }) =>
    h(
      "li.entry",
      h("div", h("strong", `Case ${id}`), h("p.soft.small.clipped", { title: summary }, summary)),
      button("", "Look again", () => openCase(project, id, { onSaved, blind: true }), {
        "aria-label": `Look again at case ${id}`,
      }),
    );
  return h(
    "div.stack",
    h("ul.list", cases.map(item)),
    total > cases.length &&
      h("a", { href: project.link("grade/review") }, `Go through all ${total}, one at a time`),
  );
}
