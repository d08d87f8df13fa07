// Audit: a graded table's doubted columns, its clashes and its least repair. It makes no project.

import { post, postForFile } from "../api.js";
import { button, dataTable, fill, h, heading, whole } from "../dom.js";
import { forgetDraft, formulasOf, isBent, keepDraft, same, savedDraft } from "../drafts.js";
import { Grades } from "../grades.js";
import { action, notice } from "../notices.js";
import { bendView } from "../parts/bend.js";
import { comparison } from "../parts/case.js";
import { tableDownloads } from "../parts/downloads.js";
import { specForm } from "../parts/spec-form.js";
import { tableEditor } from "../parts/table-editor.js";
import { redraw, stem } from "../project.js";
import { dropZone } from "../uploads.js";
import { atNumber, clashCount, count, number } from "../words.js";
import { auditModel } from "./model.js";
import { cancelButton, setUpFiles, waitingSpecView } from "./setup.js";

let last = {}; // the latest audit, with the file and the request that it is of

/** The request goes with the draft's present file, which may have been replaced since. */
function send(draft, how, path) {
  const { spec, known } = draft.request;
  return draft.upload.post(path, { spec: { ...spec, file: draft.file }, known }, how);
}

async function audited(draft) {
  const { upload } = draft;
  const request = JSON.stringify([draft.request, draft.file]);
  if (last.upload !== upload || last.request !== request)
    last = { upload, request, found: await send(draft, post, "audits") };
  return last.found;
}

export async function auditScreen(view, signal) {
  const draft = savedDraft("audit");
  if (!draft?.upload) return openingView(signal);
  if (view === "result" && draft.request) {
    const found = await audited(draft).catch(() => null); // the form says what is amiss
    if (found) return resultView(draft, found);
  }
  return formView(draft, signal);
}

function openingView(signal) {
  async function onfile(...files) {
    const brought = await setUpFiles("audit", files);
    if (!(brought?.tables > 1)) return redraw();
    auditModel(savedDraft("audit").upload);
    forgetDraft("audit");
  }

  const lead =
    "Find the rows whose grades contradict each other, the columns whose direction looks wrong, " +
    "and the fewest changes that mend it all. Your file is not changed.";
  return h(
    "div.stack.loose.narrow",
    h("div.hero", h("h1", "Audit a graded table"), h("p", lead)),
    dropZone({
      title: "Drop your graded table here",
      text: "One row per case, with its grade in one of the columns; or a file of SSVC or DEXi",
      signal,
      onfile,
      multiple: true,
    }),
    waitingSpecView("audit"),
  );
}

function formView(draft, signal) {
  const title = h("h1.clipped", `Audit ${draft.upload.name}`);
  const editor = tableEditor(draft, {
    signal,
    fileLabel: "Choose another file",
    knownLabel: "Column with the grades to check",
    flat: true,
    everyGrade: true,
    onreload: () => fill(title, `Audit ${draft.upload.name}`),
  });

  async function run() {
    if (draft.known === null) throw new Error("In step 2, choose the column with the grades.");
    draft.request = { spec: await editor.spec(), known: draft.known };
    await audited(draft);
    if (location.hash === "#/audit/result") redraw();
    else location.hash = "#/audit/result";
  }

  return h(
    "div.stack.narrow",
    h("div.titled", title, editor.tools),
    specForm(editor, (act) => [
      button(".primary", "Audit", act("The table was not audited.", run)),
      cancelButton("audit"),
    ]),
  );
}

const ahead = ({ order }) =>
  `it has the ${{ up: "larger number", down: "smaller number" }[order] ?? "higher grade"}`;

function resultView(draft, found) {
  const grades = new Grades(draft.request.spec.grades);
  const { rows, graded, blank_rows: blank, clashes, rows_in_clashes: involved } = found;
  const checked = count(graded - blank, "graded row");
  const unchecked = [
    rows > graded && `${count(rows - graded, "row")} with no grade`,
    blank > 0 && `${count(blank, "row")} with a blank (say what a blank means to check these too)`,
  ].filter(Boolean);
  const noisy = `${count(found.within_noise, "pair breaks", "pairs break")} the order by ${found.noise_text}`;
  const carryOn = () => {
    const { upload, ...choices } = draft;
    keepDraft("table", { ...structuredClone(choices), upload });
    location.hash = "#/table";
  };
  return h(
    "div.stack.narrow",
    h(
      "div.titled",
      h("h1.clipped", `Audit of ${draft.upload.name}`),
      h(
        "div.line",
        h("a.button.quiet", { href: "#/audit" }, "Change the set-up"),
        button(".quiet", "Start a project from it", carryOn),
      ),
    ),
    h(
      "section.card.stack.tight",
      h(
        "h2",
        clashes > 0
          ? `${clashCount(clashes)}, among ${number(involved)} of ${checked}`
          : `No clashes in ${checked}`,
      ),
      h("p.soft", `Two rows clash when no column favours one of them, and yet ${ahead(draft)}.`),
      found.within_noise > 0 && h("p.small", `Taken as noise: ${noisy} or less.`),
      unchecked.length > 0 && h("p.small", `Not checked: ${unchecked.join(", and ")}.`),
    ),
    found.column_evidence.length > 0 && doubtedView(draft, found),
    clashes > 0 && [clashesView(draft, found, grades), repairView(draft, found, grades)],
  );
}

function doubtedView(draft, { column_evidence: doubted, clashes }) {
  const problem = h("div.slot");
  const share = (rate) => `${Number((100 * rate).toPrecision(2))}%`;
  async function auditWith(spec, { name }) {
    const request = { ...draft.request, spec };
    await audited({ ...draft, request });
    const column = draft.columns.find((one) => same(one.name, name)) ?? {};
    const { kind = null, levels, chains, middle } =
      spec.columns.find((one) => one.name === name) ?? {};
    Object.assign(
      column,
      { kind },
      (kind === "levels" || isBent(kind)) && { levels, middle },
      kind === "chains" && { chains },
    );
    Object.assign(draft, { request, formulas: formulasOf(spec) });
    redraw();
  }
  const change = (name, how) =>
    action(problem, "The table was not audited again.", async () =>
      auditWith(await post(`audits/${how}`, { spec: draft.request.spec, column: name }), { name }),
    );
  const item = (doubt) => {
    const { column, reversible, clash_rate: now, clash_rate_if_reversed: then } = doubt;
    if (doubt.middle) return bendView(doubt, () => draft.request.spec, auditWith);
    const offer = (label, how) =>
      button("", `${label} and audit again`, change(column, how), { "aria-description": column });
    const { kind } = draft.request.spec.columns.find(({ name }) => name === column);
    const [reverse, leave] = [
      kind !== "same" && offer("Reverse it", "reversed"),
      offer("Leave it out", "without"),
    ];
    if (!reversible) {
      const why = "The grades fit as well without it.";
      return notice("warn", `“${column}” may not bear on the grade.`, why, leave, reverse);
    }
    const pairs = ` Of the pairs of rows that can be compared, ${share(now)} clash now, and ${share(then)} would then.`;
    const why = `The grades fit much better if it pushes them the other way.${then < now ? pairs : ""}`;
    return notice("warn", `“${column}” looks reversed.`, why, reverse, leave);
  };
  const first = clashes > 0 && "Settle these first: a wrong direction makes right grades clash.";
  return h("section.card.stack", heading("Doubted columns", first), doubted.map(item), problem);
}

function clashesView(draft, { clashes, worst_clashes: worst }, grades) {
  const side = ({ id, grade, number_text: text }) => [
    whole(`Case ${id}`),
    h(text ? "p" : "span", grades.chips(grade), atNumber({ number: text })),
  ];
  const pair = ({ lower, higher, columns }) =>
    h("li", comparison(side(lower), side(higher), columns));
  const lead = `No column favours the case on the left, yet ${ahead(draft)}.`;
  return h(
    "section.card.stack",
    heading(clashes > worst.length ? `The ${worst.length} worst clashes` : "The clashes", lead),
    h("ul.clashes.audited", worst.map(pair)),
  );
}

function repairView(draft, { min_changes: fewest, changes, added }, grades) {
  const lead = `Changing ${count(fewest, draft.order ? "answer" : "grade")} mends every clash, and no fewer will do.`;
  const fetchAs = (format) => send(draft, postForFile, `audits/repaired.${format}`);
  const line = (change) => [
    change.id,
    [grades.chips(change.grade), atNumber({ number: change.number_text })],
    [grades.chips(change.repaired), atNumber({ number: change.repaired_number_text })],
    number(change.clashes),
  ];
  return h(
    "section.card.stack",
    heading("The least repair", lead),
    dataTable("Changes", ["Case", "Has", "Repaired", "Clashes"], changes.map(line)),
    h(
      "p.small.soft",
      fewest > changes.length && `These are the ${changes.length} with most clashes. `,
      `A download holds your whole table, with the added columns ${added.join(", ")}.`,
    ),
    tableDownloads(`${stem(draft.upload.name)}-repaired`, fetchAs),
  );
}
