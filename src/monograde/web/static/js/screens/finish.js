// Finish: the results, the scorecard, the measured accuracy, new cases, and work with others.

import { h, heading, tabs } from "../dom.js";
import { notice, panel } from "../notices.js";
import { otherFileView } from "../parts/other-file.js";
import { downloadsView, renamedView } from "../parts/downloads.js";
import { adviceView } from "../parts/outlook.js";
import { progressBar } from "../parts/progress.js";
import { scorecardView } from "../parts/scorecard.js";
import { sharesView } from "../parts/shares.js";
import { teamView } from "../parts/team.js";
import { trialView } from "../parts/trial.js";
import { validationView } from "../parts/validation.js";
import { clashCount } from "../words.js";

const LABELS = {
  results: "Results",
  scorecard: "Scorecard",
  accuracy: "Accuracy",
  new: "New cases",
  team: "Team",
};
const VIEWS = {
  results: resultsView,
  scorecard: scorecardView,
  accuracy: validationView,
  new: (project, signal) => [otherFileView(project, signal), trialView(project, signal)],
  team: teamView,
};

export function finishScreen(project, { view, signal }) {
  const current = Object.hasOwn(VIEWS, view) ? view : "results";
  const views = tabs(LABELS, current, (name) => project.link(`finish/${name}`));
  return h(
    "div.stack.loose",
    h("div.line.spread", h("h1", "Take the results with you"), views),
    VIEWS[current](project, signal),
  );
}

function resultsView(project) {
  const standing = panel("div.stack.loose", async () => {
    const status = await project.get("status");
    const resolve = h("a", { href: project.link("resolve") }, "Resolve them");
    const unresolved = status.clash_message ?? `${clashCount(status.clashes)} unresolved.`;
    return [
      h(
        "section.card.stack",
        heading("Where it stands"),
        progressBar(status),
        h("div.stack.tight", adviceView(status)),
        status.clashes > 0 &&
          notice("warn", unresolved, "Answers in a clash settle nothing.", resolve),
        h("p.small.soft", "Every answer is saved in ", h("code", project.path)),
      ),
      sharesView(project, status),
    ];
  });
  return h("div.halves", downloadsView(project, downloads(project).filter(Boolean)), standing);
}

const downloads = (project) => [
  {
    title: "The graded table",
    text: "Your rows as they came, with each grade and where it came from.",
    files: { "graded.xlsx": "Excel", "graded.csv": "CSV" },
    remark: renamedView(project.renamed),
  },
  {
    title: "The report",
    text: "One page with the scorecard, the checks and the plots, to pass on.",
    files: { "report.html": "HTML" },
  },
  {
    title: "The rules",
    text: "What follows for certain from the answers, as if-then rules.",
    files: { "rules.txt": "Text", "rules.sql": "SQL", "rules.json": "JSON" },
  },
  project.decision_table && {
    title: "The decision table",
    text: "Every combination with its grade, once all of them are settled.",
    files: { "decisions.xlsx": "Excel", "decisions.csv": "CSV", "ssvc.json": "SSVC" },
  },
  project.dexi && {
    title: "The model",
    text: "To open in DEXi. A cell that is not settled goes as the range of grades that it may have.",
    files: { "model.dxi": "DEXi" },
  },
  (project.dexi || project.parts.length > 0) && {
    title: "The scorecard",
    text: "As decision tables that a DMN engine runs. It grades every case, with estimates too.",
    files: { "scorecard.dmn": "DMN" },
  },
  {
    title: "The spec",
    text: "Your grades and column orders, to use with another table.",
    files: { "spec.toml": "Spec file" },
  },
];
