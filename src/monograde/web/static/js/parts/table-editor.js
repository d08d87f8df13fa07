// The editor of a table's set-up: the preview, each column, the grades and the column of ids.

import { post } from "../api.js";
import { holdsNumbers } from "../cut-drafts.js";
import { button, field, fill, h, select } from "../dom.js";
import { among, emptyColumn, emptyDraft, same, specOf, takeSpec } from "../drafts.js";
import { failure, notice } from "../notices.js";
import { catchDrops, fileButton, questionView, Upload } from "../uploads.js";
import { columnEditor } from "./column-editor.js";
import { trialView } from "./column-trial.js";
import { formulaEditor, formulaOn } from "./formula-editor.js";
import { listedGrades } from "./grades-editor.js";
import { knownGrades } from "./known.js";
import { partsEditor } from "./parts-editor.js";
import { previewView, readingView } from "./preview.js";
import { keepingFocus, step } from "./spec-form.js";

const MOST_SPEC_BYTES = 900_000;

/**
 * Give a draft another file. Its choices stay, but for those that only told how to read the last.
 * A decision table fills the form itself, and what it says of itself is returned.
 */
export async function takeFile(draft, file) {
  const upload = await Upload.of(file);
  const { sheet, ...settings } = draft.file;
  if (draft.upload?.name !== file.name) draft.file = draft.savedSpec || draft.own ? settings : {};
  draft.upload = upload;
  if (draft.own || !/[{<]/.test(await file.slice(0, 100).text())) return null;
  const brought = await upload.post("new/brought-spec");
  if (brought) takeSpec(draft, brought.spec).known = brought.known;
  return brought;
}

export const isSpec = (file) => /\.toml$/i.test(file.name);

/** Fill a draft from a saved spec. */
export async function takeSavedSpec(draft, file) {
  if (file.size > MOST_SPEC_BYTES) throw new Error("It is too large for a saved spec.");
  const saved = await post("new/saved-spec", { toml: await file.text() });
  takeSpec(draft, saved);
  Object.assign(draft, { savedSpec: file.name, file: { ...draft.file, ...saved.file } });
}

/**
 * `own` is the preview of a started project's table, shown until a file is brought in, with the
 * `known` columns that its answers came from, and `tryColumn(trial)`.
 * `knownLabel` names the menu of graded columns, which a started project has none of.
 * `tools` are the buttons for a file or a saved spec, and `onreload` hears of each new reading.
 */
export function tableEditor(draft, options) {
  const { signal, own, knownLabel, everyGrade, fileLabel, extra, onreload } = options;
  const problem = h("div.slot");
  const top = h("section.card.stack.snug", h("p.waiting", "Reading the file…"));
  const steps = h("div.stack.slot");
  let preview = null;
  let known = null;
  let reading = 0;
  let latest = null; // that reading, as a promise

  const profileOf = (name) =>
    preview.columns.find((found) => found.name === name) ??
    preview.columns.find((found) => same(found.name, name));
  const ordered = () => draft.columns.filter(({ kind, name }) => kind && profileOf(name));
  const parts = partsEditor(draft, ordered);

  const reload = () => (latest = read());

  async function read() {
    const mine = ++reading;
    const { upload, file } = draft;
    top.ariaBusy = "true";
    const coming = upload ? upload.post("new/preview", { file }) : own;
    const [found, error] = await Promise.resolve(coming).then(
      (one) => [one],
      (fault) => [null, fault],
    );
    if (mine !== reading) return;
    top.ariaBusy = "false";
    if (found) dropVanishedLevels(found);
    preview = found && { ...found, name: upload?.name };
    if (found && draft.inherited) settleInheritance();
    keepingFocus(element, () => {
      const view = found
        ? previewView(found, draft, upload ? { set, leaveOut } : {})
        : unreadView(error);
      fill(top, view, upload && readingView(draft, set));
      fill(steps, found && stepsView());
    });
    if (error) top.querySelector("button")?.focus();
    onreload();
  }

  function set(setting, value) {
    if (value === null) delete draft.file[setting];
    else draft.file[setting] = value;
    return reload();
  }

  /** Choices made for another file stay only if this one has all their columns. */
  function settleInheritance() {
    const fits =
      ordered().length > 0 && draft.columns.every(({ kind, name }) => !kind || profileOf(name));
    if (!fits) Object.assign(draft, emptyDraft(), { upload: draft.upload, file: draft.file });
    draft.inherited = false;
  }

  function leaveOut(row) {
    top.inert = true; // the rows' numbers are about to change
    draft.upload
      .post("new/skips", { file: draft.file, row })
      .then((rows) => set("skip_rows", rows))
      .catch((error) => fill(problem, failure("The row was not left out.", error)))
      .finally(() => (top.inert = false));
  }

  /** A level that came with a row, such as "Total", goes when that row is left out. */
  function dropVanishedLevels({ columns }) {
    if (!preview || own || draft.savedSpec || preview.name !== draft.upload.name) return;
    for (const column of draft.columns) {
      const [before, now] = [
        profileOf(column.name),
        columns.find(({ name }) => name === column.name),
      ];
      const gone = now && before ? before.values.filter((word) => !now.values.includes(word)) : [];
      column.levels = column.levels.filter((level) => !gone.includes(level));
    }
  }

  function unreadView(error) {
    if (error.details?.choices?.length > 0) return questionView(error, set);
    if (error.details?.setting === "upload")
      return notice(
        "warn",
        `Choose ${draft.upload.name} again.`,
        "monograde no longer holds it. Your choices are kept.",
        fileButton("", "Choose the file", problem, onfile),
      );
    return failure("The file could not be read.", error, () =>
      reload((draft.file = error.status === 400 ? {} : draft.file)),
    );
  }

  function stepsView() {
    known = own ? null : knownGrades(draft, preview, { label: knownLabel, everyGrade, ordered });
    const onchange = () => known?.refit();
    const lost = draft.columns.filter(({ kind, name }) => kind && !profileOf(name));
    const editors = preview.columns.map((found) => {
      let column = draft.columns.find(({ name }) => profileOf(name) === found);
      if (!column) draft.columns.push((column = emptyColumn(found.name)));
      column.was ??= own?.columns.find(({ name }) => same(name, found.name))?.name ?? null;
      const holdsGrades = own?.known.includes(column.was);
      const onformula = () => {
        draft.formulas.push([Number.MAX_SAFE_INTEGER, formulaOn(column.name)]);
        fill(steps, stepsView());
        steps.querySelector(".list > :last-child input").focus();
      };
      const [renamable, tried] = [column.was !== null, () => trialView(draft, column, tryColumn)];
      return columnEditor(column, found, { renamable, holdsGrades, tried, onchange, onformula });
    });
    return [
      step(
        1,
        "Which way does each column push the grade?",
        "Think of two cases that differ in this column alone. Columns that you leave out are still shown and exported.",
        lost.map(lostView),
        h("ul.list", editors, draft.formulas.map(formulaView)),
      ),
      step(
        2,
        "What are the grades?",
        "Two or more, from the lowest to the highest.",
        known ? [h("div.halves", known.menu), known.content] : [listedGrades(draft), newKnownField()],
      ),
      !options.flat && parts.show(),
      h("section.card.halves", extra?.(preview), idField()),
    ];
  }

  /** A newer table may bring grades. The column that brought the earlier ones is offered first. */
  function newKnownField() {
    if (!draft.upload) return null;
    const fits = (found) => found?.values.length || holdsNumbers(draft, found);
    const free = draft.columns.filter(({ kind, name }) => !kind && fits(profileOf(name)));
    if (draft.knownFor !== draft.upload.id) {
      draft.known = free.find(({ was }) => own.known.includes(was))?.name ?? null;
      draft.knownFor = draft.upload.id;
    }
    const options = [[null, "None"], ...free.map(({ name }) => name)];
    const menu = select(options, draft.known, (name) => (draft.known = name));
    return h("div.halves", field("Column with new grades to take as answers", menu));
  }

  /** A column that tells the rows apart in both tables, if the project names them by none. */
  function possibleId() {
    if (!own || !draft.upload || draft.id !== null) return null;
    const had = own.columns.filter(({ unique }) => unique).map(({ name }) => name);
    const fits = ({ name, was, kind }) => !kind && had.includes(was) && profileOf(name)?.unique;
    const isWords = ({ name }) => profileOf(name).kind === "words";
    const found = draft.columns.filter(fits);
    return (found.find(isWords) ?? found[0])?.name ?? null;
  }

  function tryColumn(trial) {
    const { upload, file } = draft;
    return upload ? upload.post("new/column", { file, trial }) : own.tryColumn(trial);
  }

  function formulaView(entry) {
    const [, formula] = entry;
    const onremove = () => {
      draft.formulas = draft.formulas.filter((other) => other !== entry);
      fill(steps, stepsView());
      [...steps.querySelectorAll(".directed > select")].at(-1).focus();
    };
    const inputs = preview.columns.filter(({ kind }) => kind !== "words").map(({ name }) => name);
    const trial = trialView(draft, formula, tryColumn, inputs);
    return formulaEditor(formula, { inputs, trial, onremove, onchange: () => known?.refit() });
  }

  /** A column that had a direction, and that this file lacks: it may have another name there. */
  function lostView(column) {
    const free = draft.columns.filter(({ kind, name }) => !kind && profileOf(name));
    const choose = (other) => {
      if (other) {
        draft.columns = draft.columns.filter((one) => one !== other);
        if (draft.id !== null && same(draft.id, column.name)) draft.id = other.name;
        Object.assign(column, { name: other.name, was: other.was ?? column.was, renamed: null });
      }
      fill(steps, stepsView());
    };
    const options = [
      [null, "Leave it out"],
      ...free.map((other) => [other, `It is called ${other.name} here`]),
    ];
    const menu = select(options, null, choose, { "aria-label": `What became of ${column.name}` });
    return notice("warn", `This file has no column “${column.name}”.`, "", menu);
  }

  function idField() {
    const isId = (name) => draft.id !== null && same(name, draft.id);
    const wanted = ({ name, unique }) => unique || isId(name);
    const names = preview.columns.filter(wanted).map(({ name }) => name);
    const lost = draft.id !== null && !among(names, draft.id);
    const missed = lost && own ? draft.columns.find(({ name }) => same(name, draft.id))?.was : null;
    const choose = (id) => {
      draft.id = id;
      if (!missed) return;
      // The project's ids go on under another name, unless the old table had that column too.
      for (const column of draft.columns) if (column.was === missed) column.was = null;
      const column = draft.columns.find(({ name }) => name === id);
      if (column) column.was ??= missed;
    };
    const options = [
      [null, "None: number the rows"],
      ...names,
      ...(lost ? [[draft.id, `${draft.id}, which this file lacks`]] : []),
    ];
    const chosen = names.find(isId) ?? draft.id;
    return field("Column that names each case", select(options, chosen, choose));
  }

  async function spec() {
    for (let awaited; awaited !== latest;) await (awaited = latest);
    if (!preview) throw new Error("The file has not been read yet: see the top of this page.");
    if (ordered().length + draft.formulas.length === 0)
      throw new Error("In step 1, give a direction to at least one column.");
    await known?.confirmed();
    return specOf(draft, ordered());
  }

  async function onfile(file) {
    if (isSpec(file)) return useSpec(file);
    await takeFile(draft, file);
    await reload();
  }

  async function useSpec(file) {
    await takeSavedSpec(draft, file);
    await reload();
    fill(
      problem,
      notice("", `The form is filled in from ${file.name}.`, "Check it, and change what you like."),
    );
  }

  for (const column of draft.columns)
    column.was ??= own?.columns.find(({ name }) => same(name, column.name))?.name ?? null;
  const tools = h(
    "div.line",
    fileButton(".quiet", fileLabel, problem, onfile),
    fileButton(".quiet", "Use a saved spec", problem, useSpec, { accept: ".toml" }),
  );
  const element = h("div.stack", parts.listeners, problem, top, steps);
  catchDrops({ zone: top, problem, signal, onfile });
  addEventListener("reconnected", () => preview || reload(), { signal });
  reload();
  return { draft, element, tools, spec, reload, possibleId };
}
