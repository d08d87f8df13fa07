// A user's file: choosing or dropping it, sending it, and asking which of its readings is right.

import { post, postBytes } from "./api.js";
import { button, h } from "./dom.js";
import { action, notice } from "./notices.js";

const LIMIT = 200_000_000; // bytes; the server refuses more too

export const ALPHABETS = {
  "utf-8": "Unicode (UTF-8)",
  cp1252: "Western European",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp1257: "Baltic",
  cp932: "Japanese",
  gb18030: "Chinese, simplified",
  big5: "Chinese, traditional",
  cp949: "Korean",
};

/** A file that the server holds in memory under `id`. */
export class Upload {
  #bytes; // a copy, since the file may change on disk; none after a reload

  constructor({ name, id }, bytes) {
    Object.assign(this, { name, id });
    this.#bytes = bytes;
  }

  static async of(file) {
    if (file.size > LIMIT)
      throw new Error(`The page takes files up to ${LIMIT / 1e6} MB. Use a part of the rows.`);
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error("The browser cannot read it. If it is a folder, choose a file inside.");
    });
    const upload = new Upload(file, new Blob([bytes]));
    await upload.#send();
    return upload;
  }

  async #send() {
    this.id = await postBytes("uploads", { name: this.name }, this.#bytes);
  }

  /** Post a request about this file, which is sent again if the server has let go of it. */
  async post(path, body = {}, how = post) {
    const request = () => how(path, { ...body, upload: this.id });
    try {
      return await request();
    } catch (error) {
      if (error.details?.setting !== "upload" || !this.#bytes) throw error;
      await this.#send();
      return request();
    }
  }
}

/** A button for each choice of a mistake that offers some. `choose(setting, value)` hears of it. */
export function questionView({ message, details }, choose) {
  const options = details.choices.map(({ value, label }) =>
    button(
      "",
      (details.setting === "encoding" && label === value && ALPHABETS[value]) || label,
      () => choose(details.setting, value),
    ),
  );
  const view = notice("warn", details.question, message, ...options);
  view.role = "alert";
  return view;
}

/**
 * A button that opens the file chooser. `onfile` gets the File; its failure shows in `problem`.
 * With the attribute `multiple`, it gets each of several as an argument.
 */
export function fileButton(selector, label, problem, onfile, attributes = {}) {
  const chooser = h("input", {
    type: "file",
    hidden: true,
    ...attributes,
    onchange(event) {
      const files = [...chooser.files];
      chooser.value = ""; // or the same file, once mended, could not be chosen again
      if (files.length > 0) taking({ problem, onfile, ...attributes }, files)(event);
    },
  });
  return [button(selector, label, () => chooser.click()), chooser];
}

const taking = ({ problem, onfile, multiple }, files) =>
  action(problem, files.length > 1 ? "No file was opened." : "That file was not opened.", () => {
    if (files.length > 1 && !multiple) throw new Error("Drop one file at a time here.");
    return onfile(...files);
  });

let catcher = null; // of the screen on show

/** Until `signal` aborts, a file dropped anywhere goes to `onfile`, and `zone` lights up for it. */
export function catchDrops({ zone, problem, signal, onfile, multiple }) {
  if (!signal.aborted) catcher = { zone, problem, signal, onfile, multiple };
}

/** A box to drop a file on or choose one in. `onfile` gets the File. */
export function dropZone({ title, text, signal, onfile, multiple }) {
  const problem = h("div.slot");
  const zone = h(
    "div.drop",
    h("h2", title),
    fileButton(".primary", "Choose a file", problem, onfile, { multiple }),
    h("p.small.soft", text),
  );
  catchDrops({ zone, problem, signal, onfile, multiple });
  return h("div.stack", zone, problem);
}

// No screen lets a drop through, since the browser would leave the page to show the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (!catcher || catcher.signal.aborted) return void (event.dataTransfer.dropEffect = "none");
    catcher.zone?.classList.toggle("over", type === "dragover");
    if (type === "drop") taking(catcher, [...event.dataTransfer.files])(event);
  });
}
