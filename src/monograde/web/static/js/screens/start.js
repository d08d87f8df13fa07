// Start: drop a file, define a grid, audit a table, open an example, or reopen a project.

import { post } from "../api.js";
import { button, fill, h } from "../dom.js";
import { forgetDraft, savedDraft } from "../drafts.js";
import { action, notice } from "../notices.js";
import { projectList } from "../parts/project-list.js";
import { beginGrading } from "../parts/spec-form.js";
import { dropZone } from "../uploads.js";
import { broughtView } from "./model.js";
import { setUpFiles, waitingSpecView } from "./setup.js";

export function startScreen({ folder, projects, examples }, signal) {
  const problem = h("div.slot");
  const lead =
    "Say which way each column pushes the grade. monograde asks the questions that teach most, " +
    "works out what your answers imply, and estimates the rest.";
  const unfinished = savedDraft("table")?.upload?.name;
  const resume = h("a.button", { href: "#/table" }, "Go on setting it up");
  const offer = h("div.slot.stack", waitingSpecView("table"));

  async function onfile(...files) {
    const brought = await setUpFiles("table", files);
    const { upload } = savedDraft("table");
    if (!upload) return fill(offer, waitingSpecView("table")).scrollIntoView({ block: "nearest" });
    if (!brought) return (location.hash = "#/table");
    forgetDraft("table");
    fill(offer, broughtView(upload, brought)).querySelector("button").focus();
  }

  return h(
    "div.stack.loose.narrow",
    h("div.hero", h("h1", "Grade a few cases; the rest follow."), h("p", lead)),
    unfinished && notice("", unfinished, "is not started yet. Your choices are kept.", resume),
    projects.length > 0 && projectList(projects),
    h(
      "div.stack",
      dropZone({
        title: "Drop your table here",
        text: "A spreadsheet, CSV or Parquet file with one row per case, or a file of SSVC or DEXi",
        signal,
        onfile,
        multiple: true,
      }),
      offer,
      h(
        "div.ways",
        h(
          "a.button.way",
          { href: "#/grid" },
          way(
            "No file?",
            "Define a grid",
            "List a few factors and their levels, and fill in every combination.",
          ),
        ),
        h(
          "a.button.way",
          { href: "#/audit" },
          way(
            "Graded already?",
            "Audit a table",
            "Find the grades that contradict each other, and the least repair.",
          ),
        ),
        examples.map((example) => exampleWay(example, problem)),
      ),
      problem,
    ),
    h(
      "p.small.soft.centred",
      "Nothing leaves this computer. Projects are saved in ",
      h("code", folder),
    ),
  );
}

const way = (tag, title, text) => [
  h("span.badge", tag),
  h("strong", title),
  h("span.soft.small", text),
];

function exampleWay({ name, title, text }, problem) {
  const open = action(problem, "The example was not opened.", async () =>
    beginGrading(await post("new/example", { name })),
  );
  return button(".way", way("Example", title, text), open);
}
