// Set-up of a new table.

import { button, fill, h } from "../dom.js";
import { declaredLevels, emptyDraft, forgetDraft, keepDraft, same, savedDraft } from "../drafts.js";
import { notice } from "../notices.js";
import { beginGrading, specForm, titleField } from "../parts/spec-form.js";
import { isSpec, tableEditor, takeFile, takeSavedSpec } from "../parts/table-editor.js";
import { redraw } from "../project.js";

/**
 * Open a table, a saved spec or both in the form at #/KEY. What was chosen for a file like it is
 * still there. With a spec alone, the draft has no `upload` yet.
 */
export async function setUpFiles(key, files) {
  const [specs, tables] = [files.filter(isSpec), files.filter((file) => !isSpec(file))];
  if (specs.length > 1 || tables.length > 1)
    throw new Error("Drop one table at a time, with its saved spec if you have one.");
  const draft = { ...((specs.length === 0 && savedDraft(key)) || emptyDraft()) };
  if (specs.length > 0) await takeSavedSpec(draft, specs[0]);
  if (draft.upload && !same(draft.upload.name, tables[0].name))
    Object.assign(draft, { inherited: true, title: "", savedSpec: null });
  const brought = tables.length > 0 ? await takeFile(draft, tables[0]) : null;
  keepDraft(key, draft);
  return brought;
}

/** Says that the form at #/KEY has a saved spec, and waits for a table. */
export function waitingSpecView(key) {
  const draft = savedDraft(key);
  if (!draft || draft.upload) return null;
  const listed = draft.columns.every((column) => declaredLevels(column).length > 0);
  const asGrid = () => {
    keepDraft("grid", draft);
    forgetDraft(key);
    location.hash = "#/grid";
  };
  const view = notice(
    "",
    `${draft.savedSpec} is a saved spec.`,
    "It names the grades and the columns. Now drop the table that it is for.",
    key === "table" && listed && button("", "Make a grid of its levels instead", asGrid),
    button(".quiet", "Discard", () => redraw(forgetDraft(key))),
  );
  view.role = "status";
  return view;
}

export function cancelButton(key) {
  return button(".quiet", "Discard", () => {
    forgetDraft(key);
    location.hash = "#/";
  });
}

/** The form at #/KEY for a new project, which `create()` asks the server to make. */
export function startForm(key, editor, create) {
  async function start() {
    beginGrading(await create());
    forgetDraft(key);
  }
  return specForm(editor, (act) => [
    button(".primary", "Start grading", act("The project was not started.", start)),
    cancelButton(key),
  ]);
}

export function setupScreen(signal) {
  const draft = savedDraft("table");
  if (!draft?.upload) return location.replace("#/");
  const heading = h("h1.clipped", draft.upload.name);
  const editor = tableEditor(draft, {
    signal,
    fileLabel: "Choose another file",
    knownLabel: "Column with grades given already",
    extra: ({ title }) => titleField(draft, title),
    onreload: () => fill(heading, draft.upload.name),
  });

  async function create() {
    const body = { spec: await editor.spec(), known: draft.known, title: draft.title };
    return draft.upload.post("new/table", body);
  }

  return h(
    "div.stack.narrow",
    h("div.titled", heading, editor.tools),
    startForm("table", editor, create),
  );
}
