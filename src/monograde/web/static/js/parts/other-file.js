// Grading another file with this project: its counts, its unknown values, and its download.

import { button, fill, h, heading, saveAs, whole } from "../dom.js";
import { action, notice } from "../notices.js";
import { stem } from "../project.js";
import { Upload, asking, dropZone } from "../uploads.js";
import { count, listed, number } from "../words.js";
import { renamedView } from "./downloads.js";

const FORMATS = { xlsx: "Excel", csv: "CSV" };

export function otherFileView(project, signal) {
  const result = h("div.slot.stack", { role: "status" });
  let latest = null; // only the file that was dropped last is shown

  async function onfile(file) {
    const own = (latest = h("div.stack", h("p.waiting", "Grading…")));
    fill(result, own);
    const settings = {};
    try {
      const upload = await Upload.of(file);
      const send = (post, path) => upload.use((id) => post(path, { upload: id, file: settings }));
      const graded = await asking(own, settings, () => send(project.post, "gradings"));
      fill(
        own,
        gradedView(project, file.name, graded, (path) => send(project.postForFile, path)),
      );
      own.scrollIntoView({ block: "nearest" });
    } catch (error) {
      own.remove();
      if (own === latest) throw error;
    }
  }

  const needs = `It needs the columns ${listed(project.columns.map(({ name }) => name))}.`;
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

function gradedView({ grades }, name, graded, fetchFile) {
  const problem = h("div.slot");
  const save = ([format, label], place) => {
    const work = async () =>
      saveAs(await fetchFile(`gradings/${format}`), `${stem(name)}-graded.${format}`);
    return button(
      place ? "" : ".primary",
      `Download as ${label}`,
      action(problem, "Nothing was downloaded.", work),
    );
  };
  const meter = (grade) =>
    h(
      "li.meter",
      whole(grade),
      grades.tint(h("i", { "--share": graded.grades[grade] / (graded.rows || 1) }), grade),
      h("span", number(graded.grades[grade])),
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
    h("ul.meters", { "aria-label": "Grades" }, grades.names.map(meter).reverse()),
    Object.entries(graded.unseen).map(unknownView),
    graded.blank_rows > 0 &&
      h("p.soft.small", `${count(graded.blank_rows, "row")} with a blank could only be estimated.`),
    renamedView(graded.renamed),
    h("div.line", Object.entries(FORMATS).map(save)),
    problem,
  ];
}

function unknownView([column, values]) {
  const each = Object.entries(values).map(([value, rows]) => `“${value}” (${count(rows, "row")})`);
  const text = `${listed(each)}. These rows compare with no answered case, so their grades are estimated.`;
  return notice("warn", `Unknown values of “${column}”:`, text);
}
