// Set-up of a new table.

import { post } from "../api.js";
import { button, fill, h } from "../dom.js";
import { emptyDraft, forgetDraft, keepDraft, same, savedDraft } from "../drafts.js";
import { beginGrading, specForm, titleField } from "../parts/spec-form.js";
import { tableEditor, takeFile } from "../parts/table-editor.js";

/** Open a file in the form at #/KEY. What was chosen for a file like it is still there. */
export async function setUpFile(key, file) {
  const draft = { ...(savedDraft(key) ?? emptyDraft()) };
  if (draft.upload && !same(draft.upload.name, file.name))
    Object.assign(draft, { inherited: true, title: "", savedSpec: null });
  const brought = await takeFile(draft, file);
  keepDraft(key, draft);
  return brought;
}

export function cancelButton(key) {
  return button(".quiet", "Discard", () => {
    forgetDraft(key);
    location.hash = "#/";
  });
}

export function setupScreen(signal) {
  const draft = savedDraft("table");
  if (!draft) return location.replace("#/");
  const heading = h("h1.clipped", draft.upload.name);
  const editor = tableEditor(draft, {
    signal,
    fileLabel: "Choose another file",
    knownLabel: "Column with grades given already",
    extra: ({ title }) => titleField(draft, title),
    onreload: () => fill(heading, draft.upload.name),
  });

  async function start() {
    const body = { spec: await editor.spec(), known: draft.known, title: draft.title };
    beginGrading(await draft.upload.use((upload) => post("new/table", { upload, ...body })));
    forgetDraft("table");
  }

  return h(
    "div.stack.narrow",
    h("div.titled", heading, editor.tools),
    specForm(editor, (act) => [
      button(".primary", "Start grading", act("The project was not started.", start)),
      cancelButton("table"),
    ]),
  );
}
