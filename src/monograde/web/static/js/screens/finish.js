// Finish: the downloads, the rules, and a new case to try.

import { button, fill, h, saveAs } from "../dom.js";
import { action, notice, panel } from "../notices.js";
import { adviceView } from "../parts/outlook.js";
import { progressBar } from "../parts/progress.js";
import { trialView } from "../parts/trial.js";
import { stem } from "../project.js";
import { count } from "../words.js";

const DOWNLOADS = [
  [
    "The graded table",
    "Your rows as they came, with each grade and where it came from.",
    { "graded.xlsx": "Excel", "graded.csv": "CSV" },
  ],
  [
    "The rules",
    "The grading as if-then rules, to read or to build into a system.",
    { "rules.txt": "Text", "rules.sql": "SQL", "rules.json": "JSON" },
  ],
  [
    "The report",
    "One page with the progress, the checks and the plots, to pass on.",
    { "report.html": "HTML" },
  ],
  [
    "The spec",
    "Your grades and column orders, to use with another table.",
    { "spec.toml": "TOML" },
  ],
];

export function finishScreen(project) {
  const standing = panel("section.card.stack", async () => {
    const outlook = await project.get("status");
    const { clashes } = outlook;
    const resolve = h("a", { href: project.link("resolve") }, "Compare the answers");
    return [
      h("h2", "Where it stands"),
      progressBar(outlook),
      h("div.stack.tight", adviceView(outlook)),
      clashes > 0 &&
        notice(
          "warn",
          `${count(clashes, "clash", "clashes")} unresolved.`,
          "Answers in a clash settle nothing.",
          resolve,
        ),
      h("p.small.soft", "Every answer is saved in ", h("code", project.path)),
    ];
  });
  return h(
    "div.stack.loose",
    h("h1", "Take the results with you"),
    h("div.halves", downloadsView(project), standing),
    trialView(project),
  );
}

function downloadsView(project) {
  const problem = h("div.slot");

  async function download(file) {
    fill(problem, h("p.waiting", { role: "status" }, "Preparing the file…"));
    saveAs(await project.getFile(`files/${file}`), `${stem(project.name)}-${file}`);
    fill(problem);
  }

  const item = ([title, text, files], place) => {
    const link = ([file, label], index) => {
      const onclick = action(problem, "Nothing was downloaded.", () => download(file));
      const style = place + index === 0 ? ".primary" : "";
      return button(style, label, onclick, { "aria-label": `${title} as ${label}` });
    };
    return h(
      "li.download",
      h("div", h("h3", title), h("p.soft.small", text)),
      h("div.line", Object.entries(files).map(link)),
    );
  };
  return h("section.card.stack", h("h2", "Download"), h("ul.list", DOWNLOADS.map(item)), problem);
}
