// Set-up of a grid.

import { post } from "../api.js";
import { h } from "../dom.js";
import { emptyDraft, keepDraft, savedDraft } from "../drafts.js";
import { emptyFactor, gridEditor } from "../parts/grid-editor.js";
import { startForm } from "./setup.js";

export function gridScreen() {
  const draft =
    savedDraft("grid") ??
    keepDraft("grid", { ...emptyDraft(), columns: [emptyFactor(), emptyFactor()] });
  const editor = gridEditor(draft);
  const create = () => post("new/grid", { spec: editor.spec(), title: draft.title });
  return h("div.stack.narrow", h("h1", "Define a grid"), startForm("grid", editor, create));
}
