// Set-up of a started project: the same form, with a look at what a change would do before it is saved.

import { cardEdit } from "../card-edits.js";
import { button, fill, h } from "../dom.js";
import { mergeDraft } from "../draft-merge.js";
import {
  declaredLevels,
  emptyDraft,
  forgetDraft,
  keepDraft,
  same,
  savedDraft,
  takeSpec,
  titleOf,
} from "../drafts.js";
import { grader } from "../memory.js";
import { action, notice } from "../notices.js";
import { partRenames } from "../part-drafts.js";
import { changesView, confirmUndo, nothingChanged } from "../parts/changes.js";
import { factorChanges } from "../parts/factor-changes.js";
import { gridEditor } from "../parts/grid-editor.js";
import { renameIn } from "../parts/project-list.js";
import { specForm } from "../parts/spec-form.js";
import { tableEditor } from "../parts/table-editor.js";
import { redraw } from "../project.js";
import { announceFates, changesSince } from "../unsaved.js";
import { listed } from "../words.js";

let saved = null; // the last change saved here: { path, entry, undone }

export async function mendScreen(project, { signal }) {
  const { spec, preview, known } = await project.get("setup");
  const key = `project/${project.path}`;
  const draft = keepDraft(key, await carried(project, savedDraft(key), draftOf(spec, preview)));
  const source = h("div.slot");
  const own = { ...preview, known, tryColumn: (trial) => project.post("column-trials", trial) };
  const editor = preview
    ? tableEditor(draft, { signal, own, fileLabel: "Bring in a newer table", onreload })
    : gridEditor(draft);

  function onreload() {
    const back = () => {
      const renamedBack = draft.columns.map((column) => ({ ...column, name: column.was }));
      Object.assign(draft, {
        upload: null,
        file: { ...spec.file },
        id: spec.id,
        known: null,
        columns: renamedBack.filter(({ name }) => name),
      });
      editor.reload();
    };
    fill(
      source,
      draft.upload &&
        notice(
          "",
          draft.upload.name,
          "takes the table's place once you save.",
          button("", "Keep the present table", back),
        ),
    );
    fill(form.outcome);
  }

  async function request() {
    const wanted = await editor.spec();
    const formulas = draft.formulas.map(([, formula]) => ({ ...formula, was: formula.name }));
    const kept = formulas.filter(({ was }) => spec.columns.some(({ name }) => name === was));
    const columns = preview ? [...draft.columns, ...kept] : editor.ordered();
    return {
      spec: wanted,
      card_edit: cardEdit(project).stored(),
      ...partRenames(draft),
      grades: draft.grades.map(({ was, name }) => [was, name.trim()]).filter(isRename),
      columns: columns
        .filter(({ was, name, renamed }) => renamed?.trim() || !same(was, name))
        .map((column) => [column.was, titleOf(column)])
        .filter(isRename),
      known: draft.known && titleOf(draft.columns.find(({ name }) => name === draft.known)),
      ...(preview ? {} : factorChanges(columns)),
    };
  }

  function send(change) {
    const body = { ...change, by: grader.get() };
    if (draft.upload) return draft.upload.post("setup", body, project.post);
    return project.post("setup", body);
  }

  function closing(act) {
    const review = act("That change cannot be made.", async () => {
      const body = await request();
      const looked = JSON.stringify(draft);
      const found = await send({ ...body, dry_run: true });
      const save = act("The change was not saved.", async () => {
        const { entry } = await send({ ...body, dry_run: false });
        saved = { path: project.path, entry };
        forgetDraft(key);
        redraw();
      });
      const idle = found.changes.length === 0 && !draft.upload;
      const id = found.outlived > 0 && editor.possibleId?.();
      const match = async () => {
        draft.id = id;
        await editor.reload();
        review();
      };
      const hint =
        id &&
        notice(
          "warn",
          "The rows have no id.",
          `So a row in which any cell has changed is not found again. “${id}” could name them.`,
          button("", `Match the rows by “${id}”`, match),
        );
      const name = draft.upload?.name;
      fill(form.outcome, idle ? nothingChanged() : changesView(found, name, save, hint));
      withdraw = () => JSON.stringify(draft) !== looked && fill(form.outcome, (withdraw = null));
      withdraw();
      form.outcome.firstChild?.focus();
    });
    const discard = () => redraw(forgetDraft(key));
    return [
      button(".primary", "See what would change", review),
      button(".quiet", "Discard the changes", discard),
    ];
  }

  // What was reviewed is what is saved, so the review goes as soon as the form says otherwise.
  let withdraw = null;
  const form = specForm(editor, closing);
  for (const type of ["input", "change", "click", "drop", "keydown"])
    editor.element.addEventListener(type, () => withdraw?.());

  return h(
    "div.stack.narrow",
    h("div.titled", titleView(project), editor.tools),
    savedView(project),
    h(
      "p.soft",
      "Change the grades, the columns or the table. You see what becomes of the answers before anything is saved.",
    ),
    source,
    form,
  );
}

const isRename = ([old, name]) => old && old !== name;

/** The `earlier` draft if the set-up is still the same, or else the `fresh` one with its changes. */
async function carried(project, earlier, fresh) {
  if (earlier?.edition === project.edition) return earlier;
  const draft = { ...structuredClone(fresh), base: fresh, edition: project.edition };
  if (!earlier) return draft;
  const now = await changesSince(project, earlier.edition);
  const { kept, lost } = mergeDraft(earlier.base, earlier, draft, now.column);
  const fates = [
    kept.length > 0 && `The form keeps your unsaved changes to ${listed(kept)}.`,
    lost.length > 0 && `Your changes to ${listed(lost)} gave way to the saved ones.`,
  ];
  announceFates(now, fates.filter(Boolean));
  return draft;
}

function draftOf(spec, preview) {
  const draft = takeSpec({ ...emptyDraft(), own: true, file: { ...spec.file } }, spec, {
    own: true,
  });
  if (!preview)
    for (const factor of draft.columns)
      Object.assign(factor, { was: factor.name, had: [...declaredLevels(factor)] });
  return draft;
}

function titleView({ name, title }) {
  const view = h("div.line.own-title");
  const edit = () =>
    renameIn(view, name, title, (now) => (now === title ? show().lastChild.focus() : redraw()));
  const show = () =>
    fill(
      view,
      h("h1.clipped", title),
      button(".quiet", "Rename", edit, { "aria-label": "Rename the project" }),
    );
  return show();
}

function savedView(project) {
  const [last, problem] = [saved, h("div.slot")];
  saved = null;
  if (last?.path !== project.path) return null;
  const undo = action(problem, "The change was not undone.", async () => {
    if (!(await confirmUndo(project, last.entry))) return;
    await project.post("undos", { entry: last.entry, by: grader.get() });
    saved = { ...last, undone: true };
    redraw();
  });
  const onward = h("a.button.primary", { href: project.link("grade") }, "Go on grading");
  const view = last.undone
    ? notice("", "The change is undone.", "", onward)
    : notice("", "The change is saved.", "", onward, button("", "Undo it", undo));
  view.role = "status";
  return [view, problem];
}
