// Set-up of an uploaded table: a preview, each column's direction, and the grades.

import { upload } from "../api.js";
import { button, field, fill, h, select } from "../dom.js";
import { action, notice, panel } from "../notices.js";
import { columnEditor } from "../parts/column-editor.js";
import { beginGrading, gradesEditor, specForm, step } from "../parts/spec-form.js";
import { count } from "../words.js";

const HEADER_ROWS = 20;
const QUESTIONS = {
  sheet: "Which sheet holds the table?",
  header_row: "Does the table begin with column names?",
  decimal: "How does this file write its numbers?",
  date_format: "How does this file write its dates?",
  encoding: "Which alphabet is this file written in?",
};

let chosen = null; // the file: its name, and a copy of its bytes

export async function setUpFile(file) {
  chosen = { name: file.name, bytes: new Blob([await file.arrayBuffer()]) };
  location.hash = "#/table";
}

export function setupScreen() {
  if (!chosen) return location.replace("#/");
  const { name, bytes } = chosen;
  const file = {}; // the spec's [file] settings, which gather as ambiguities are decided

  /** Send the file; while it has several readings, let the user choose one in `slot`. */
  async function send(path, settings, slot) {
    for (;;) {
      try {
        return await upload(path, { ...settings, file }, bytes);
      } catch (error) {
        if (!error.details?.choices?.length) throw error;
        file[error.details.setting] = await choose(slot, error);
      }
    }
  }

  const question = h("div.slot.reading");
  const draw = async () => {
    const preview = await send("new/preview", {}, question).catch((error) => {
      for (const setting in file) delete file[setting]; // or a wrong choice could never be left
      throw error;
    });
    const later = h("div.slot");
    return [
      previewView(preview, readingView(file, preview.encodings, form.refresh)),
      formView(preview, file, later, (settings) => send("new/table", settings, later)),
    ];
  };
  const form = panel("div.stack", draw, "Reading the file…");

  const problem = h("div.slot");
  const useSaved = action(problem, "That spec could not be used.", async () => {
    const text = await specFile.files[0].text();
    specFile.value = "";
    beginGrading(await send("new/table", { saved_spec: text }, question));
  });
  const specFile = h("input", { type: "file", accept: ".toml", hidden: true, onchange: useSaved });
  const others = h(
    "div.line",
    button(".quiet", "Use a saved spec", () => specFile.click()),
    h("a.button.quiet", { href: "#/" }, "Choose another file"),
    specFile,
  );
  return h(
    "div.stack.narrow",
    h("div.line.spread", h("h1.clipped", name), others),
    problem,
    question,
    form,
  );
}

/** For a file that was read without doubt, but wrongly. */
function readingView(file, encodings, reread) {
  const set = (setting, value) => {
    if (value === null) delete file[setting];
    else file[setting] = value;
    reread();
  };
  const rows = Array.from({ length: HEADER_ROWS }, (_, row) => [row + 1, `In row ${row + 1}`]);
  const menu = (setting, options) =>
    select([[null, "Work it out"], ...options], file[setting] ?? null, (value) =>
      set(setting, value),
    );
  return h(
    "details.small",
    { open: "header_row" in file || "encoding" in file },
    h("summary.soft", "Does it look wrong?"),
    h(
      "div.line",
      field("Column names", menu("header_row", [[0, "There are none"], ...rows])),
      field("Accented and other letters", menu("encoding", encodings)),
    ),
  );
}

function choose(slot, { message, details }) {
  return new Promise((resolve) => {
    const option = ({ value, label }) =>
      button("", label, () => {
        fill(slot);
        resolve(value);
      });
    const headline = QUESTIONS[details.setting] ?? "Which reading is right?";
    fill(slot, notice("warn", headline, message, ...details.choices.map(option)));
    slot.querySelector("button").focus();
  });
}

function formView(preview, file, question, create) {
  const grades = gradesEditor();
  const editors = preview.columns.map(columnEditor);
  const extras = { id: null, known: null };

  function readSpec() {
    const columns = editors
      .map((editor) => [editor.name, editor.read()])
      .filter(([, order]) => order);
    if (columns.length === 0)
      throw new Error("In step 1, give a direction to at least one column.");
    return { grades: grades.read(), columns, id: extras.id, file };
  }

  function chooseKnown(name) {
    extras.known = name;
    grades.suggest(preview.columns.find((column) => column.name === name)?.levels ?? []);
  }

  const menu = (none, wanted, onchange) =>
    select(
      [[null, none], ...preview.columns.filter(wanted).map(({ name }) => [name, name])],
      null,
      onchange,
    );
  const optional = h(
    "div.halves.divided",
    field(
      "Column with grades given already",
      menu("None", (column) => column.levels.length > 0, chooseKnown),
    ),
    field(
      "Column that names each case",
      menu(
        "None: number the rows",
        (column) => column.unique,
        (id) => (extras.id = id),
      ),
    ),
  );
  return specForm(
    readSpec,
    (spec) => create({ spec, known: extras.known }),
    step(
      1,
      "Which way does each column push the grade?",
      "Think of two cases that differ in this column alone. Columns that you leave out are still shown and exported.",
      h(
        "ul.list",
        editors.map((editor) => editor.element),
      ),
    ),
    step(
      2,
      "What are the grades?",
      "Two or more, from the lowest to the highest.",
      grades.element,
      optional,
    ),
    question,
  );
}

function previewView({ rows, columns, head }, reading) {
  const table = h(
    "table.data",
    h(
      "thead",
      h(
        "tr",
        columns.map(({ name }) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      head.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );
  return h(
    "section.card.stack.snug",
    h(
      "p",
      h("strong", `${count(rows, "row")}, ${count(columns.length, "column")}.`),
      h("span.soft", " Check that the first rows look right."),
    ),
    h("div.scroll", { tabindex: 0, role: "region", "aria-label": "Preview" }, table),
    reading,
  );
}
