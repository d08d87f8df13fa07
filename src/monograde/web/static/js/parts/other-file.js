// Grading another file with this project: its counts, its unknown values, and its download.

import { button, fill, h, heading } from "../dom.js";
import { among, same } from "../drafts.js";
import { failure, notice } from "../notices.js";
import { stem } from "../project.js";
import { Upload, dropZone, questionView } from "../uploads.js";
import { count, listed, number } from "../words.js";
import { renamedView, tableDownloads } from "./downloads.js";
import { driftView } from "./drift.js";
import { gradeMeters } from "./meters.js";
import { blanksView } from "./outlook.js";
import { valueControl } from "./value-field.js";

const TRUTHS = [
  ["Yes", "No"],
  ["TRUE", "FALSE"],
  ["Y", "N"],
  ["1", "0"],
];

export function otherFileView(project, signal) {
  const result = h("div.slot.stack", { role: "status" });
  let latest = null; // only the file that was dropped last is shown

  async function onfile(file) {
    const own = (latest = h("div.stack", h("p.waiting", "Grading…")));
    fill(result, own);
    try {
      await gradeFile(project, await Upload.of(file), own);
    } catch (error) {
      own.remove();
      if (own === latest) throw error;
    }
  }

  const needs = `It needs the columns ${listed(project.sources.map(({ name }) => name))}.`;
  return h(
    "section.card.stack",
    { "aria-label": "Grade another file" },
    heading(
      "Grade another file",
      "Its rows get grades as this project stands. The project does not change.",
    ),
    dropZone({ title: "Drop the new table here", text: needs, signal, onfile }),
    result,
  );
}

/** Show the graded file in `slot`, or a doubt. A reply holds for this file, which is graded anew. */
function gradeFile(project, upload, slot) {
  const reading = { file: {}, missing: Object.create(null), aliases: Object.create(null) };
  const fetchAs = (format) => upload.post(`gradings/${format}`, reading, project.postForFile);

  async function attempt() {
    fill(slot, h("p.waiting", "Grading…"));
    try {
      const graded = await upload.post("gradings", reading, project.post);
      fill(slot, gradedView(project, upload.name, graded, { reading, again, fetchAs }));
      slot.scrollIntoView({ block: "nearest" });
    } catch (error) {
      fill(slot, doubtView(project, error, reading, again));
      slot.querySelector("button").focus();
    }
  }
  const again = () => attempt().catch((error) => fill(slot, failure("It was not graded.", error)));
  return attempt();
}

/** Throws the error again, unless a reply can mend it. */
function doubtView(project, error, reading, again) {
  const { file, missing } = reading;
  const { choices, setting, column, value, cause } = error.details ?? {};
  if (choices?.length > 0) return questionView(error, (key, one) => again((file[key] = one)));
  if (!(["missing", "levels"].includes(setting) && column && value)) throw error;
  const blank = () => again((missing[column] = [...(missing[column] ?? []), value]));
  return notice(
    "warn",
    "What does this value mean?",
    `${cause} Your choice holds for this file alone.`,
    ...meaningOffers(project, column, value, reading, again),
    button("", `Take “${value}” as a blank`, blank),
  );
}

/** Controls that say which of a column's own values a `cell` stands for. */
function meaningOffers(project, name, cell, { aliases }, again) {
  const column = project.sources.find((one) => same(one.name, name));
  if (!column) return [];
  const take = (pairs) => again((aliases[name] = { ...aliases[name], ...Object.fromEntries(pairs) }));
  const pairs = truthPairs(cell, column.choices);
  if (pairs) return [button(".primary", `Take ${listed(pairs.map(asText))}`, () => take(pairs))];
  let meant = column.measured ? null : column.choices[0];
  const label = { "aria-label": `What “${cell}” stands for in ${name}` };
  const placeholder = column.typical && `such as ${column.typical}`;
  return [
    valueControl(column, meant, (text) => (meant = text), { placeholder, ...label }),
    button("", `Take “${cell}” as this`, () => meant && take([[cell, meant]])),
  ];
}

const asText = ([cell, value]) => `“${cell}” as ${value}`;

/** For "Yes" in a column of TRUE and FALSE, or the reverse: both words, each with its value. */
function truthPairs(cell, choices) {
  const words = TRUTHS.find((pair) => among(pair, cell));
  const own = TRUTHS.find((pair) => choices.every((choice) => among(pair, choice)));
  if (!words || !own || words === own || choices.length === 0) return null;
  const pairs = words.map((word, at) => [word, choices.find((choice) => same(choice, own[at]))]);
  return pairs.every(([, value]) => value) ? pairs : null;
}

function gradedView(project, name, graded, { reading, again, fetchAs }) {
  const { grades } = project;
  const measure = (grade) => ({
    share: graded.grades[grade] / (graded.rows || 1),
    text: number(graded.grades[grade]),
  });
  const { file, missing, aliases } = reading;
  const blanked = Object.entries(missing).flatMap(([column, cells]) =>
    cells.map((cell) => `“${cell}” in ${column}`),
  );
  const taken = [
    Object.entries(file.headings ?? {}).map(([own, heading]) => `the column “${heading}” as ${own}`),
    Object.values(aliases).map((meant) => Object.entries(meant).map(asText)),
  ].flat(2);
  const unknownView = ([column, values]) => {
    const each = Object.entries(values).map(([cell, rows]) => `“${cell}” (${count(rows, "row")})`);
    const text = `${listed(each)}. These rows compare with no answered case, so their grades are estimated.`;
    const offers = meaningOffers(project, column, Object.keys(values)[0], reading, again);
    return notice("warn", `Unknown values of “${column}”:`, text, ...offers);
  };
  const { implied = 0, estimated = 0 } = graded.sources;
  return [
    h(
      "div",
      h("h3", `${name}: ${count(graded.rows, "row")} graded`),
      h(
        "p.soft.small",
        `${number(implied)} follow from the answers and rules, and ${number(estimated)} are estimated.`,
      ),
    ),
    gradeMeters(grades, "Grades", measure),
    driftView(graded.drift),
    Object.entries(graded.unseen).map(unknownView),
    taken.length > 0 && h("p.soft.small", `For this file, monograde took ${listed(taken)}.`),
    blanked.length > 0 && h("p.soft.small", `Taken as blanks: ${listed(blanked)}.`),
    graded.blank_rows > 0 && blanksView(graded.blank_rows),
    renamedView(graded.renamed),
    tableDownloads(`${stem(name)}-graded`, fetchAs),
  ];
}
