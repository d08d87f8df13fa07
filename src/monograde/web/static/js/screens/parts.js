// Parts: the tree with each part's progress, or one part's whole table.

import { h, heading } from "../dom.js";
import { notice, panel } from "../notices.js";
import { cellsView } from "../parts/cells.js";
import { partProgress, partTitle, treeView } from "../parts/tree.js";
import { count } from "../words.js";

export function partsScreen(project, { signal }) {
  if (project.parts.length === 0) return location.replace(project.link("setup"));
  return project.chosen ? tableScreen(project, signal) : treeScreen(project);
}

function treeScreen(project) {
  const tree = panel("section.card.stack", async () => {
    const { parts, against_parts: against } = await project.get("status");
    const done = parts.filter((part) => part.estimated + part.clashes === 0).length;
    const lead =
      "Each part has a table of its own, with a cell for each combination of its inputs. " +
      "A cell is settled once it is answered, or follows from other answers.";
    const resolve = h("a", { href: project.link("resolve") }, "See why");
    return [
      heading(`${done} of ${count(parts.length, "table")} settled`, lead),
      against > 0 &&
        notice("warn", `The parts rule out ${count(against, "answer")} to a whole case.`, resolve),
      treeView(project, parts),
    ];
  });
  const change = h("a.button", { href: project.link("setup/parts") }, "Change the parts");
  return h("div.stack.narrow", h("div.line.spread", h("h1", "The parts"), change), tree);
}

function tableScreen(project, signal) {
  const part = project.chosen;
  const progress = panel("div.stack.tight", async () => partProgress(project, part), "");
  const link = (step, label) => h("a.button", { href: project.link(step, part) }, label);
  return h(
    "div.stack",
    h("a.small", { href: project.link("parts") }, "← All parts"),
    h(
      "div.line.spread",
      h("h1", partTitle(part)),
      h("div.line", link("grade", "Answer its questions"), link("rules", "State a rule")),
    ),
    progress,
    cellsView(project.ofPart(part), { signal, onchange: progress.refresh }),
  );
}
