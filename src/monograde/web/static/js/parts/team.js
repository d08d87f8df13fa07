// Working with others: how the graders agree, and question sheets that go out and come back.

import { field, fill, h, heading, saveAs, select } from "../dom.js";
import { action, notice, panel } from "../notices.js";
import { Upload, dropZone } from "../uploads.js";
import { clashCount, count, interval, listed, number, percent } from "../words.js";

const FORMATS = [
  ["xlsx", "Excel"],
  ["csv", "CSV"],
];
const UNMATCHED_SHOWN = 10;

export function teamView(project, signal) {
  const graders = panel("div", async () => gradersView(await project.get("graders")));
  const lead =
    "An answer is checked if another grader’s answers say something about its case. It counts " +
    "against its grader if it was overruled, or if it is likely to be the wrong one in a clash.";
  return [
    h("section.card.stack", heading("The graders", lead), graders),
    h("div.halves", dealView(project), returnView(project, signal, graders.refresh)),
  ];
}

function gradersView(graders) {
  if (graders.length < 2) return h("p.soft", "They are compared once two of them have answered.");
  const agreeing = ({ compared, agreed, agreement }) =>
    ` Of the ${number(compared)} that could be checked, ${number(agreed)} held up, or ` +
    `${percent(agreement.share)} (probably ${interval(agreement)}).`;
  const given = ({ answers, overruled }) =>
    `${count(answers, "answer stands", "answers stand")}` +
    `${overruled ? `, and ${count(overruled, "more was", "more were")} overruled` : ""}.`;
  const item = (own) =>
    h(
      "li.stack.tight",
      h("h3", own.by ?? "No name", own.lean && [" ", h("span.badge.warn", `leans ${own.lean}`)]),
      h("p", given(own), own.agreement && agreeing(own)),
      h("p.soft.small", own.message),
    );
  return h("ul.list", graders.map(item));
}

function dealView(project) {
  const names = h("input", { required: true, autocomplete: "off", placeholder: "Ann, Bob" });
  const size = h("input", { type: "number", required: true, min: 1, max: 1000, value: 20 });
  const result = h("div.slot", { role: "status" });
  let format = "xlsx";

  const onsubmit = action(result, "No sheet was written.", async () => {
    const graders = names.value
      .split(/[,;]/)
      .map((name) => name.trim())
      .filter(Boolean);
    if (graders.length === 0) throw new Error("Name at least one grader.");
    const file = await project.postForFile("deals", { graders, n: size.valueAsNumber, format });
    const ending = graders.length > 1 ? ".zip" : `-${graders[0]}.${format}`;
    saveAs(file, `${project.title}-questions${ending}`);
    fill(
      result,
      notice(
        "",
        `Written for ${listed(graders)}.`,
        "Each fills in the column of grades, and sends the sheet back.",
      ),
    );
  });

  return h(
    "form.card.stack",
    { onsubmit, "aria-label": "Write question sheets" },
    heading("Write question sheets", "Each grader gets other cases, and a few that all share."),
    field("Graders, with commas between them", names),
    h(
      "div.form-grid",
      field("Questions on each sheet", size),
      field(
        "Format",
        select(FORMATS, format, (chosen) => (format = chosen)),
      ),
    ),
    h("div", h("button.primary", "Download the sheets")),
    result,
  );
}

function returnView(project, signal, onRead) {
  const by = h("input", { autocomplete: "off" });
  const result = h("div.slot.stack.snug", { role: "status" });

  async function read(file) {
    const upload = await Upload.of(file);
    return upload.post("sheets", { by: by.value.trim() || null }, project.post);
  }

  async function onfile(...files) {
    fill(result, h("p.waiting", "Reading…"));
    const sheets = [];
    for (const file of files) {
      const faulty = (error) => [{ name: file.name, fault: error.message }];
      sheets.push(...(await read(file).catch(faulty)));
    }
    const view = ({ name, read, fault }) =>
      read ? importedView(name, read) : notice("bad", `Nothing was recorded from ${name}.`, fault);
    const { clashes } = sheets.findLast((sheet) => sheet.read)?.read.progress ?? {};
    const resolve = () =>
      h("p", h("a", { href: project.link("resolve") }, `${clashCount(clashes)} to resolve`));
    fill(result, sheets.map(view), clashes > 0 && resolve());
    onRead();
  }

  return h(
    "section.card.stack",
    heading("Read answers", "Reading the same file twice adds nothing."),
    field("Grader, for answers that name none (optional)", by),
    dropZone({
      title: "Drop the filled-in sheets",
      text: "One or several, a zip of them, or a colleague’s project file",
      multiple: true,
      signal,
      onfile,
    }),
    result,
  );
}

function importedView(name, read) {
  const facts = [
    read.revised > 0 && `${number(read.revised)} of them changed an earlier grade.`,
    read.reasons + read.rules > 0 &&
      `With them came ${count(read.reasons, "reason")} and ${count(read.rules, "rule")}.`,
    read.in_no_row > 0 &&
      `${count(read.in_no_row, "is for a case", "are for cases")} that this table lacks.`,
    read.unnamed_as && `Those without a name are under “${read.unnamed_as}”.`,
    read.repeated > 0 && `${count(read.repeated, "was", "were")} recorded already.`,
    read.outdated > 0 && `${count(read.outdated, "was", "were")} changed or undone here since.`,
    read.blank > 0 && `${count(read.blank, "line")} had no grade.`,
    read.undone_there.length > 0 &&
      `${count(read.undone_there.length, "answer")} that came earlier are undone in that project, but stand here.`,
  ];
  const unmatched = read.unmatched
    .slice(0, UNMATCHED_SHOWN)
    .map(({ what, cause }) => `${what}: ${cause}`);
  return [
    notice(
      "",
      `${count(read.recorded, "answer")} recorded from ${name}.`,
      facts.filter(Boolean).join(" "),
    ),
    unmatched.length > 0 &&
      notice("warn", `${number(read.unmatched.length)} left out.`, `\n${unmatched.join("\n")}`),
  ];
}
