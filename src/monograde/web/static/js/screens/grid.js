// Set-up of a grid.

import { post } from "../api.js";
import { button, h } from "../dom.js";
import { emptyDraft, forgetDraft, keepDraft, savedDraft } from "../drafts.js";
import { emptyFactor, gridEditor } from "../parts/grid-editor.js";
import { beginGrading, specForm, titleField } from "../parts/spec-form.js";
import { cancelButton } from "./setup.js";

export function gridScreen() {
  const draft =
    savedDraft("grid") ??
    keepDraft("grid", { ...emptyDraft(), columns: [emptyFactor(), emptyFactor()] });
  const editor = gridEditor(draft, { extra: () => titleField(draft, "Grid") });

  async function start() {
    beginGrading(await post("new/grid", { spec: editor.spec(), title: draft.title }));
    forgetDraft("grid");
  }

  return h(
    "div.stack.narrow",
    h("h1", "Define a grid"),
    specForm(editor, (act) => [
      button(".primary", "Start grading", act("The project was not started.", start)),
      cancelButton("grid"),
    ]),
  );
}
