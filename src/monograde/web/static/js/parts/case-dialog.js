// Any one case in a dialog, to explain it or to grade it.

import { h, openDialog } from "../dom.js";
import { isCommand, pressShortcut } from "../keys.js";
import { grader, peeks } from "../memory.js";
import { panel } from "../notices.js";
import { AnswerBar } from "./answer-bar.js";
import { caseView } from "./case.js";
import { groundsView, verdictView } from "./explanation.js";
import { signatureView } from "./signature.js";

/**
 * `blind` hides the case's grade, for an unswayed second look. `replaces` is the answer that a
 * new one is to take the place of.
 */
export function openCase(whole, id, { onSaved, blind = false, replaces = null }) {
  const project = whole.ofCase(id);
  let bar = null;
  const content = panel("div.flow", async () => {
    const [shown, why] = await Promise.all([
      project.get("case", { id }),
      !blind && project.get("explanation", { id }),
    ]);
    if (why) peeks.add(project, id);
    bar = new AnswerBar(project, shown, {
      replaces,
      onSaved(saved) {
        dialog.close();
        onSaved(saved);
      },
    });
    return [
      why && verdictView(project, why),
      grader.get() && signatureView(project, (news) => news && content.refresh()),
      caseView(project, shown),
      why && h("div.slot.divided", groundsView(project, why)),
      bar.element,
    ];
  });
  const dialog = openDialog(`Case ${id}`, content, (event) => {
    if (isCommand(event, dialog) && !bar?.type(event)) pressShortcut(event, dialog);
  });
}
