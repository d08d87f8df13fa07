// Set-up of an uploaded table: a preview, each column's direction, and the grades.

import { upload } from "../api.js";
import { button, field, fill, h, select } from "../dom.js";
import { notice, panel } from "../notices.js";
import { columnEditor } from "../parts/column-editor.js";
import { checkGrades, gradesEditor, specForm, step } from "../parts/spec-form.js";
import { count } from "../words.js";

let chosen = null; // the file: its name, and a copy of its bytes

export async function setUpFile(file) {
  chosen = { name: file.name, bytes: new Blob([await file.arrayBuffer()]) };
  location.hash = "#/table";
}

export function setupScreen() {
  if (!chosen) return location.replace("#/");
  const { name, bytes } = chosen;
  const suffix = name.match(/\.[^.]*$/)?.[0].toLowerCase() ?? "";
  const file = {}; // the spec's [file] settings, which gather as ambiguities are decided

  /** Send the file; while it has several readings, let the user choose one in `slot`. */
  async function send(path, settings, slot) {
    for (;;) {
      try {
        return await upload(path, { ...settings, suffix, file }, bytes);
      } catch (error) {
        if (!error.details?.choices?.length) throw error;
        file[error.details.setting] = await choose(slot, error);
      }
    }
  }

  const question = h("div.slot");
  const form = panel("div", async () => {
    const preview = await send("new/preview", {}, question);
    const later = h("div.slot");
    return formView(preview, file, later, (settings) => send("new/table", settings, later));
  }, "Reading the file…");
  const back = h("a.button.quiet", { href: "#/" }, "Choose another file");
  return h("div.stack.narrow.setup", h("div.line.spread", h("h1", name), back), question, form);
}

function choose(slot, { message, details }) {
  return new Promise((resolve) => {
    const option = ({ value, label }) =>
      button("", label, () => {
        fill(slot);
        resolve(value);
      });
    fill(slot, notice("warn", "This file can be read in more than one way.", message, details.choices.map(option)));
    slot.querySelector("button").focus();
  });
}

function formView(preview, file, question, create) {
  const grades = [];
  const gradesBox = gradesEditor(grades);
  const editors = preview.columns.map(columnEditor);
  const extras = { id: null, known: null };

  function readSpec() {
    const columns = editors.map((editor) => [editor.name, editor.read()]).filter(([, order]) => order);
    if (columns.length === 0) throw new Error("In step 1, give a direction to at least one column.");
    gradesBox.finish();
    checkGrades(grades);
    return { grades, columns, id: extras.id, file };
  }

  function chooseKnown(name) {
    extras.known = name;
    if (name === null || grades.length > 0) return;
    grades.push(...preview.columns.find((column) => column.name === name).levels);
    gradesBox.show();
  }

  const menu = (none, wanted, onchange) =>
    select([[null, none], ...preview.columns.filter(wanted).map(({ name }) => [name, name])], null, onchange);
  const optional = h(
    "div.halves.divided",
    field("Column with grades given already", menu("None", (column) => column.levels.length > 0, chooseKnown)),
    field("Column that names each case", menu("None: number the rows", (column) => column.unique, (id) => (extras.id = id))),
  );
  return specForm(
    readSpec,
    (spec) => create({ spec, known: extras.known }),
    previewView(preview),
    step(1, "Which way does each column push the grade?", "Think of two cases that differ in this column alone. Columns that you leave out are still shown and exported.", h("ul.list", editors.map((editor) => editor.element))),
    step(2, "What are the grades?", "Two or more, from the lowest to the highest.", gradesBox, optional),
    question,
  );
}

function previewView({ rows, columns, head }) {
  const table = h(
    "table.data",
    h("thead", h("tr", columns.map(({ name }) => h("th", { scope: "col" }, name)))),
    h("tbody", head.map((cells) => h("tr", cells.map((cell) => h("td", cell))))),
  );
  return h(
    "section.card.stack.snug",
    h("p", h("strong", `${count(rows, "row")}, ${count(columns.length, "column")}.`), h("span.soft", " Check that the first rows look right.")),
    h("div.scroll", { tabindex: 0, role: "region", "aria-label": "Preview" }, table),
  );
}
