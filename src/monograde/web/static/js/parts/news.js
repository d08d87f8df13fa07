// What the last step did, with the offers to give its reasons and to undo it.

import { button, fill, h } from "../dom.js";
import { isCommand, pressShortcut, tool } from "../keys.js";
import { grader } from "../memory.js";
import { action } from "../notices.js";
import { redraw } from "../project.js";
import { atNumber, capital, count } from "../words.js";
import { confirmUndo } from "./changes.js";
import { openReasons } from "./reasons.js";
import { stepName } from "./steps.js";

/** News is { headline, detail }, with the `entry` that undo would take back, and an `answer`. */
export function savedNews(project, saved) {
  const { entry, id, clash, earlier, settled } = saved;
  if (saved.grade === null) {
    return { headline: "Skipped.", detail: `Case ${id} stays in the history.`, entry };
  }
  const { grades, unit } = project.ofCase(id);
  const said = `Case ${id}: ${grades.words(saved.grade)}${atNumber(saved)}`;
  const dropped = saved.reasons_dropped ? " The earlier reasons no longer count." : "";
  const news = (headline, detail) => ({ headline, detail, entry, clash, answer: saved });
  if (clash) return news("Saved, but it clashes.", [`${said}. `, compare(project)]);
  if (saved.own && ![saved.grade, earlier].includes(saved.own)) {
    const own = `${said}, in place of your own answer, ${grades.words(saved.own)}.`;
    return news("Your answer is replaced.", own + dropped);
  }
  if (earlier && atNumber(saved))
    return news("Saved.", `${said}, in place of its earlier answer.${dropped}`);
  if (earlier === saved.grade) return news("Confirmed.", `${said}, as before.`);
  if (earlier) return news("Revised.", `${said}, in place of ${grades.words(earlier)}.${dropped}`);
  const rows = count(settled, unit);
  return news(settled > 0 ? `That settled ${rows}.` : "Saved.", `${said}.`);
}

/** In a hierarchy, only the cases of a part do. */
const takesReasons = ({ columns, part, parts }) => columns.length > 1 && (part || !parts.length);

const compare = (project) => [
  h("a", { href: project.link("resolve") }, "See with what"),
  ", now or later.",
];

function reasonsNews(project, { entry, id, clash, settled, withdrawn }) {
  if (withdrawn && !clash)
    return { headline: "Saved.", detail: `A reason for case ${id} is withdrawn.`, entry };
  if (clash)
    return { headline: "Saved, but the reasons clash.", detail: compare(project), entry, clash };
  const headline = settled > 0 ? `That settled ${count(settled, `more ${project.ofCase(id).unit}`)}.` : "Saved.";
  return { headline, detail: `The reasons for case ${id} are kept with its answer.`, entry };
}

/**
 * Take back an entry of the log. As `last`, it must still be this grader's last step. Otherwise
 * taking it back is a step of its own, which Undo reverses.
 */
export async function undoStep(project, entry, { last = false } = {}) {
  if (!(await confirmUndo(project, entry)))
    return { headline: "Nothing was undone.", detail: "The change stays." };
  const step = await project.post("undos", { entry, last, by: grader.get() });
  const subject = step.takes_back ?? step;
  const news = {
    headline: step.takes_back ? "Brought back." : last ? "Undone." : "Taken back.",
    detail: `${capital(stepName(project, subject))}.`,
    entry: step.withdrawal,
  };
  if (subject.kind === "update") redrawWith(news);
  return news;
}

let pending = null;

/** Draw the screen afresh, as a change of columns needs, and show `news` on it. */
export function redrawWith(news) {
  pending = news;
  redraw();
}

/**
 * A place for news; `show(news)` fills it. `changed(news)` is called after a step that was taken
 * from here. With `floating` it stays in sight at the foot of the window, offers Undo, and takes
 * its keys itself until `signal` aborts.
 */
export function newsView(project, changed, { floating = false, signal, opening = null } = {}) {
  const element = h(floating ? "div.news.line.slot.floating" : "div.news.line", { role: "status" });
  element.show = (news) => {
    element.classList.toggle("warn", Boolean(news?.clash));
    if (!news) return fill(element);
    const problem = h("div.slot.wide");
    const explain = () =>
      openReasons(project, news.answer, (saved) => changed(reasonsNews(project, saved)));
    const undo = action(problem, "Nothing was undone.", async () =>
      changed(await undoStep(project, news.entry, { last: true })),
    );
    const offers = [
      news.answer &&
        takesReasons(project.ofCase(news.answer.id)) &&
        tool("Why?", "W", explain, { title: "Give reasons" }),
      floating && news.entry && tool("Undo", "U", undo),
      floating && button(".quiet", "×", () => fill(element), { "aria-label": "Dismiss" }),
    ];
    fill(
      element,
      h("div.said", h("p", h("strong", news.headline)), h("p.soft", news.detail)),
      offers.some(Boolean) && h("div.line.tools", offers),
      problem,
    );
  };
  const onKey = (event) => isCommand(event, element) && pressShortcut(event, element);
  if (floating) addEventListener("keydown", onKey, { signal });
  element.show(pending ?? opening);
  pending = null;
  return element;
}
