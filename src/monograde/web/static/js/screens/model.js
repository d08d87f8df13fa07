// A file that brings its own columns and grades: the offer to start from it, and a model's audit.

import { postForFile } from "../api.js";
import { button, h, heading, saveAs, whole } from "../dom.js";
import { keepDraft, savedDraft } from "../drafts.js";
import { Grades } from "../grades.js";
import { action, notice } from "../notices.js";
import { comparison } from "../parts/case.js";
import { beginGrading } from "../parts/spec-form.js";
import { partName, partTitle } from "../parts/tree.js";
import { stem } from "../project.js";
import { clashCount, count, listed, number } from "../words.js";

/** Show the audit of a DEXi model that has several tables. */
export function auditModel(upload) {
  keepDraft("model", { upload });
  location.hash = "#/model";
}

function startButton(style, label, upload, afresh, problem) {
  const start = action(problem, "The project was not started.", async () =>
    beginGrading(await upload.post("new/decision-table", { afresh })),
  );
  return button(style, label, start);
}

/** A file of SSVC or DEXi needs no form. */
export function broughtView(upload, { rows, spec, tables, other_trees: others }) {
  const problem = h("div.slot");
  const grades = spec.grades.join(" < ");
  const factors = spec.columns.map(({ name }) => name);
  const [kind, text] =
    tables > 1
      ? [
          "a model in several parts",
          `It grades a case as ${grades}, from ${count(factors.length, "column")}, through ` +
            `${count(tables, "table")} with ${count(rows, "cell")}.`,
        ]
      : [
          "a decision table",
          `It grades ${count(rows, "case")} as ${grades}, by ${factors.join(", ")}.`,
        ];
  return [
    notice(
      "",
      `${upload.name} is ${kind}.`,
      [text, leftOut(others)],
      startButton(".primary", "Take its outcomes as answers", upload, false, problem),
      startButton("", "Grade its cases afresh", upload, true, problem),
      tables > 1 && button("", "Audit it", () => auditModel(upload)),
    ),
    problem,
  ];
}

const leftOut = (trees) =>
  trees.length > 0 &&
  ` Left out, since the final grade does not depend on them: ${listed(trees.map((name) => `“${name}”`))}.`;

export async function modelScreen() {
  const { upload } = savedDraft("model") ?? {};
  if (!upload) return location.replace("#/audit");
  const found = await upload.post("audits/model");
  const { clashes, tables, graded, min_changes: fewest } = found;
  const faulty = tables.filter((table) => table.clashes > 0);
  const problem = h("div.slot");
  const download = (style, label, form) => {
    const name = `${stem(upload.name)}-repaired.${form}`;
    const repaired = () => upload.post(`audits/model.${form}`, {}, postForFile);
    const save = async () => saveAs(await repaired(), name);
    return button(style, label, action(problem, "Nothing was downloaded.", save));
  };
  const checked = count(tables.length, "table");
  return h(
    "div.stack.narrow",
    h("h1.clipped", `Audit of ${upload.name}`),
    h(
      "section.card.stack.snug",
      h(
        "h2",
        clashes > 0
          ? `${clashCount(clashes)}, in ${number(faulty.length)} of ${checked}`
          : `No clashes in ${checked}, with ${count(graded, "graded cell")}`,
      ),
      h(
        "p.soft",
        "Two cells of a table clash when no input favours one of them, and yet it has the higher grade.",
        leftOut(found.other_trees),
      ),
      clashes > 0 &&
        h("p", `Changing ${count(fewest, "cell")} mends every clash, and no fewer will do.`),
      h(
        "div.line",
        clashes > 0 && download(".primary", "Download the repaired model", "dxi"),
        clashes > 0 && download("", "Download every cell as Excel", "xlsx"),
        startButton("", "Start a project from it", upload, false, problem),
      ),
      problem,
    ),
    faulty.map(faultsView),
  );
}

function faultsView({ label, grades: names, clashes, min_changes: fewest, worst, changes, turned }) {
  const grades = new Grades(names);
  const side = ({ id, grade }) => [whole(`Cell ${id}`), grades.chips(grade)];
  const pair = ({ lower, higher, columns }) =>
    h("li", comparison(side(lower), side(higher), columns));
  const change = ({ inputs, grade, repaired }) =>
    h("li", `${inputs}: from `, grades.chips(grade), " to ", grades.chips(repaired));
  const doubt = (input) =>
    notice(
      "warn",
      `“${input}” looks reversed in ${partName(label)}.`,
      "If so, the cells are right and need no repair. Start a project, and under Set-up let that input push the other way.",
    );
  return h(
    "section.card.stack",
    heading(
      `${partTitle(label)}: ${clashCount(clashes)}`,
      "No input favours the cell on the left, yet it has the higher grade.",
    ),
    turned.map(doubt),
    h("ul.clashes.audited", worst.map(pair)),
    h("h3", `The repair changes ${count(fewest, "cell")}`),
    h(
      "ul.stack.tight.changed",
      changes.map(change),
      fewest > changes.length && h("li.soft", `and ${number(fewest - changes.length)} more`),
    ),
  );
}
