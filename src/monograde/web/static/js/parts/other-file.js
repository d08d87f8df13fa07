// Grading another file with this project: its counts, its unknown values, and its download.

import { button, fill, h, heading } from "../dom.js";
import { notice } from "../notices.js";
import { stem } from "../project.js";
import { Upload, dropZone, questionView } from "../uploads.js";
import { count, listed, number } from "../words.js";
import { renamedView, tableDownloads } from "./downloads.js";
import { gradeMeters } from "./meters.js";
import { blanksView } from "./outlook.js";

export function otherFileView(project, signal) {
  const result = h("div.slot.stack", { role: "status" });
  let latest = null; // only the file that was dropped last is shown

  async function onfile(file) {
    const own = (latest = h("div.stack", h("p.waiting", "Grading…")));
    fill(result, own);
    const reading = { file: {}, missing: Object.create(null) };
    try {
      const upload = await Upload.of(file);
      const send = (post, path) => upload.use((id) => post(path, { upload: id, ...reading }));
      const graded = await asking(own, reading, () => send(project.post, "gradings"));
      const fetchAs = (format) => send(project.postForFile, `gradings/${format}`);
      fill(own, gradedView(project, file.name, graded, reading, fetchAs));
      own.scrollIntoView({ block: "nearest" });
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

/**
 * Make `request()` until the file can be read. What it leaves in doubt is asked in `slot`, and the
 * reply goes into `reading`, which `request` must send.
 */
async function asking(slot, reading, request) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      await new Promise((resolve) => {
        fill(slot, doubtView(error, reading, resolve))
          .querySelector("button")
          .focus();
      });
      fill(slot, h("p.waiting", "Grading…"));
    }
  }
}

/** Throws the error again, unless a reply can mend it. */
function doubtView(error, { file, missing }, replied) {
  const { choices, setting, column, value, cause } = error.details ?? {};
  if (choices?.length > 0) return questionView(error, (key, one) => replied((file[key] = one)));
  if (!(["missing", "levels"].includes(setting) && column && value)) throw error;
  const blank = () => replied((missing[column] = [...(missing[column] ?? []), value]));
  const offer = button("", `Take “${value}” as a blank`, blank);
  const otherwise = "If it is a slip, mend the file and drop it again.";
  return notice("warn", "An unknown value.", `${cause} ${otherwise}`, offer);
}

function gradedView({ grades }, name, graded, { missing }, fetchAs) {
  const measure = (grade) => ({
    share: graded.grades[grade] / (graded.rows || 1),
    text: number(graded.grades[grade]),
  });
  const blanked = Object.entries(missing).flatMap(([column, cells]) =>
    cells.map((cell) => `“${cell}” in ${column}`),
  );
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
    Object.entries(graded.unseen).map(unknownView),
    blanked.length > 0 && h("p.soft.small", `Taken as blanks: ${listed(blanked)}.`),
    graded.blank_rows > 0 && blanksView(graded.blank_rows),
    renamedView(graded.renamed),
    tableDownloads(`${stem(name)}-graded`, fetchAs),
  ];
}

function unknownView([column, values]) {
  const each = Object.entries(values).map(([value, rows]) => `“${value}” (${count(rows, "row")})`);
  const text = `${listed(each)}. These rows compare with no answered case, so their grades are estimated.`;
  return notice("warn", `Unknown values of “${column}”:`, text);
}
