// Start: drop a file, define a grid, open an example, or reopen a project.

import { post } from "../api.js";
import { button, h } from "../dom.js";
import { action } from "../notices.js";
import { beginGrading } from "../parts/spec-form.js";
import { linkTo } from "../project.js";
import { when } from "../words.js";
import { setUpFile } from "./setup.js";

export function startScreen(start, signal) {
  const problem = h("div.slot");
  const lead =
    "Say which way each column pushes the grade. monograde asks the questions that teach most, " +
    "works out what your answers imply, and estimates the rest.";
  return h(
    "div.stack.loose.narrow",
    h("div.hero", h("h1", "Grade a few cases; the rest follow."), h("p", lead)),
    start.projects.length > 0 && projectsView(start.projects),
    h(
      "div.stack",
      dropZone(start, problem, signal),
      problem,
      h(
        "div.ways",
        gridWay(),
        start.examples.map((example) => exampleWay(example, problem)),
      ),
    ),
    h(
      "p.small.soft.centred",
      "Nothing leaves this computer. Projects are saved in ",
      h("code", start.folder),
    ),
  );
}

function dropZone({ upload_limit: limit }, problem, signal) {
  const most = `${limit / 1e6} MB`;
  const take = (file) =>
    action(problem, "That file was not opened.", async () => {
      if (!file) return;
      if (file.size > limit)
        throw new Error(
          `The page takes files up to ${most}. Start larger ones with “monograde init”.`,
        );
      await setUpFile(file);
    });
  const chooser = h("input", {
    type: "file",
    hidden: true,
    onchange(event) {
      take(chooser.files[0])(event).then(() => (chooser.value = ""));
    },
  });
  const zone = h(
    "div.drop",
    h("h2", "Drop your table here"),
    button(".primary", "Choose a file", () => chooser.click()),
    h("p.small.soft", `Excel, CSV or Parquet, one row per case, up to ${most}`),
    chooser,
  );
  // The whole window takes a drop, since a near miss would make the browser open the file instead.
  const hover = (event) => {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
  };
  for (const type of ["dragover", "dragleave", "drop"])
    document.body.addEventListener(type, hover, { signal });
  document.body.addEventListener("drop", (event) => take(event.dataTransfer.files[0])(event), {
    signal,
  });
  return zone;
}

const way = (tag, title, text) => [
  h("span.badge", tag),
  h("strong", title),
  h("span.soft.small", text),
];

function gridWay() {
  const text = "List a few factors and their levels, and fill in every combination.";
  return h("a.button.way", { href: "#/grid" }, way("No file?", "Define a grid", text));
}

function exampleWay({ name, title, text }, problem) {
  const open = action(problem, "The example was not opened.", async () =>
    beginGrading(await post("new/example", { name })),
  );
  return button(".way", way("Example", title, text), open);
}

function projectsView(projects) {
  const item = ({ name, changed, summary }) =>
    h(
      "li.entry",
      h(
        "div.clipped",
        h("a", { href: linkTo(name) }, h("strong", name)),
        h("p.soft.small.clipped", summary),
      ),
      h("span.soft.small", when(changed)),
    );
  return h("section.card.stack", h("h2", "Carry on"), h("ul.list.projects", projects.map(item)));
}
