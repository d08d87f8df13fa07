// Any one case in a dialog, to explain it or to grade it.

import { button, h } from "../dom.js";
import { peeks } from "../memory.js";
import { panel } from "../notices.js";
import { AnswerBar, pressShortcut } from "./answer-bar.js";
import { caseView } from "./case.js";
import { answerLine, boundsView, verdict } from "./explanation.js";

/**
 * `blind` hides the case's grade, for an unswayed second look. `replaces` is the answer that a
 * new one is to take the place of.
 */
export function openCase(project, id, { onSaved, blind = false, replaces = null }) {
  const content = panel("div.stack", async () => {
    const [shown, why] = await Promise.all([
      project.get("case", { id }),
      !blind && project.get("explanation", { id }),
    ]);
    if (why) peeks.add(project, id);
    const bar = new AnswerBar(project, shown, {
      replaces,
      onSaved(saved) {
        dialog.close();
        onSaved(saved);
      },
    });
    return [
      why &&
        h(
          "div.stack.tight",
          verdict(project, why),
          why.answers.map((a) => answerLine(project, a)),
        ),
      caseView(project, shown),
      bar.element,
      why && why.source !== "answered" && h("div.divided", boundsView(project, why)),
    ];
  });
  const title = h("h2", { tabindex: -1, autofocus: true }, `Case ${id}`);
  const dialog = h(
    "dialog",
    {
      "aria-label": `Case ${id}`,
      onclose: () => dialog.remove(),
      onkeydown: (event) => pressShortcut(event, dialog),
    },
    h(
      "div.stack",
      h(
        "div.line.spread",
        title,
        button(".quiet", "Close", () => dialog.close()),
      ),
      content,
    ),
  );
  document.getElementById("screen").append(dialog);
  dialog.showModal();
}
