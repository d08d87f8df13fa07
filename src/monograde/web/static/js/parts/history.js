// The log, newest first. Any standing answer can be changed, and the last step undone.

import { button, fill, h } from "../dom.js";
import { action, panel } from "../notices.js";
import { redraw } from "../project.js";
import { range, when } from "../words.js";
import { pager } from "./pager.js";
import { undoOutcome } from "./progress.js";

const EVENTS = { start: "Project started", undo: "Undo", update: "Table or columns changed" };
const UNGRADED = { skip: "skipped", failure: "got no usable reply" };
const STATES = {
  revised: "revised later",
  undone: "undone",
  flagged: "set aside by a change of table",
};

export function historyView(project, { revise, changed }) {
  let page = 0;
  let revision = null;
  const problem = h("div.slot");
  const pages = pager((wanted) => {
    page = wanted;
    entries.refresh();
  });
  const undo = action(problem, "Nothing was undone.", async () => {
    const result = await project.post("undos", { seen: revision }).finally(entries.refresh);
    if (result.undone.kind === "update") redraw();
    else changed(undoOutcome(result));
  });
  const undoButton = button("", "Undo the last step", (event) => event.detail < 2 && undo(event), {
    disabled: true,
  });
  const entries = panel("div", async () => {
    const history = await project.get("history", { page });
    revision = history.revision;
    undoButton.disabled = !history.undoable;
    pages.show(history);
    return h("ol.list", history.entries.map(entryView));
  });

  function entryView(entry) {
    const standing = entry.state === "standing";
    const said =
      entry.low === undefined
        ? (UNGRADED[entry.kind] ?? range(entry.grade ?? ""))
        : project.grades.chips(entry);
    const what = EVENTS[entry.kind] ?? [h("strong", `Case ${entry.id}`), " ", said];
    const label = entry.kind === "answer" ? "Change" : "Grade";
    const open = () => revise(entry.kind === "answer" ? entry : { id: entry.id });
    return h(
      standing ? "li.entry" : "li.entry.past",
      h(
        "div",
        h("p", h("span.what", what), !standing && [" ", h("span.badge", STATES[entry.state])]),
        entry.note && h("p.note", entry.note),
        h("p.soft.small", when(entry.time), entry.by && ` · ${entry.by}`),
      ),
      standing &&
        entry.id !== null &&
        !EVENTS[entry.kind] &&
        button(".quiet", label, open, { "aria-label": `${label} case ${entry.id}` }),
    );
  }

  const heading = h("div.line.spread", h("h2", "History"), undoButton);
  const element = h(
    "section.card.stack",
    { "aria-label": "History" },
    heading,
    problem,
    entries,
    pages,
  );
  element.refresh = () => {
    fill(problem);
    entries.refresh();
  };
  return element;
}
