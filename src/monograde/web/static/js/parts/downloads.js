// A card of files to download.

import { button, fill, h, saveAs } from "../dom.js";
import { action } from "../notices.js";
import { listed } from "../words.js";

/** Each item has a `title`, a `text` and `files`: { file: label }. The first file is the main one. */
export function downloadsView(project, items, fetchFile) {
  fetchFile ??= (file) => project.getFile(`files/${file}`);
  const problem = h("div.slot");

  async function download(file) {
    fill(problem, h("p.waiting", { role: "status" }, "Preparing the file…"));
    saveAs(await fetchFile(file), `${project.title}-${file}`);
    fill(problem);
  }

  const item = ({ title, text, remark, files }, place) => {
    const link = ([file, label], index) => {
      const onclick = action(problem, "Nothing was downloaded.", () => download(file));
      const style = place + index === 0 ? ".primary" : "";
      return button(style, label, onclick, { "aria-label": `${title} as ${label}` });
    };
    return h(
      "li.download.line.spread",
      h("div", h("h3", title), h("p.soft.small", text)),
      h("div.line", Object.entries(files).map(link)),
      remark,
    );
  };
  return h("section.card.stack", h("h2", "Download"), h("ul.list", items.map(item)), problem);
}

/** Buttons that download a table as NAME.xlsx or NAME.csv. `fetchAs(format)` gives the file. */
export function tableDownloads(name, fetchAs) {
  const problem = h("div.slot");
  const save = (style, format, label) => {
    const work = async () => saveAs(await fetchAs(format), `${name}.${format}`);
    return button(style, `Download as ${label}`, action(problem, "Nothing was downloaded.", work));
  };
  return [h("div.line", save(".primary", "xlsx", "Excel"), save("", "csv", "CSV")), problem];
}

/** Says which of an export's columns got another name, since the table has the usual one. */
export function renamedView(renamed) {
  const [first, ...others] = Object.entries(renamed);
  if (!first) return null;
  const also =
    others.length > 0 && ` So it is with ${listed(others.map(([usual]) => `“${usual}”`))}.`;
  const words = `Your table has a column “${first[0]}” of its own, which stays as it is. The result is in “${first[1]}”.`;
  return h("div.notice.small.wide", h("p", words, also));
}
