// A hierarchy as a tree, how far each part has come, and the answers that the parts rule out.

import { button, h, heading } from "../dom.js";
import { capital, clashCount, count, listed, number } from "../words.js";
import { sourcesBar } from "./progress.js";

export const partTitle = (label) => (label === "final" ? "The final grade" : label);

/** A part within a sentence. */
export const partName = (label) => (label === "final" ? "the final grade" : `“${label}”`);

const DOUBTS = { reversed: "pushes the other way", unfounded: "plays no role" };

const labelOf = ({ part }) => part ?? "final";

/** `parts` are those of the status. One that feeds several others is drawn in full only once. */
export function treeView(project, parts) {
  const named = new Map(parts.map((status) => [status.part, status]));
  const drawn = new Set();

  function branch(status) {
    const label = labelOf(status);
    if (drawn.has(label)) return h("li", h("p.twig.small.soft", `${label}, as shown above`));
    drawn.add(label);
    const below = status.inputs.filter((name) => named.has(name));
    const columns = status.inputs.filter((name) => !named.has(name));
    const inputs = below.length > 0 ? [...columns, "the parts beneath"] : columns;
    const link = (step, text, words) =>
      h(
        "a.button.quiet",
        { href: project.link(step, label), "aria-label": `${words} ${partName(label)}` },
        text,
      );
    return h(
      "li",
      h(
        "div.twig",
        h(
          "div",
          h("h3", partTitle(label)),
          columns.length > 0 && h("p.small.soft", `From ${listed(inputs)}`),
        ),
        h("div.stack.tight", progressLines(project, status)),
        h("div.line", link("grade", "Answer", "Answer for"), link("parts", "Table", "Table of")),
      ),
      below.length > 0 &&
        h(
          "ul",
          below.map((name) => branch(named.get(name))),
        ),
    );
  }

  return h("ul.tree", branch(named.get(null)));
}

/** How far one part has come. `status` is fetched unless it is given. */
export async function partProgress(project, label, status = project.get("status")) {
  const { parts } = await status;
  return progressLines(
    project,
    parts.find((part) => labelOf(part) === label),
  );
}

function progressLines(project, status) {
  const { cells, estimated, clashes, to_review: unconfirmed, column_evidence: doubted } = status;
  const label = labelOf(status);
  const link = (href, text) => h("p.small", h("a", { href }, text));
  const doubt = ({ column, verdict }) =>
    link(
      project.link("setup/parts", label),
      `The answers suggest that “${column}” ${DOUBTS[verdict] ?? `is ${verdict}`} here`,
    );
  return [
    sourcesBar({ ...status, rows: cells }),
    h("p.small.soft", `${number(cells - estimated)} of ${count(cells, "cell")} settled`),
    clashes > 0 && link(project.link("resolve"), `${clashCount(clashes)} to resolve`),
    estimated + clashes === 0 &&
      unconfirmed > 0 &&
      link(project.link("grade/review", label), `${number(unconfirmed)} to review`),
    doubted.map(doubt),
  ];
}

/** Beside a question: which parts are asked about, and the way to the others. */
export function scopeView(project, asked) {
  const { chosen } = project;
  const link = (step, part, text) => h("a", { href: project.link(step, part) }, text);
  const links = chosen
    ? [link("parts", chosen, "See its table"), link("grade", null, "Ask about every part")]
    : [asked && link("grade", asked, "Keep to this part"), link("parts", null, "Choose a part")];
  return [
    h("p.soft", `The questions are about ${chosen ? `${partName(chosen)} only` : "every part"}.`),
    h("p.line.small", links),
  ];
}

/** Answers to whole cases that the parts rule out. `revise(answer)` changes any answer. */
export function ruledOutView(project, { worst_against_parts: worst }, revise) {
  const change = (entry) =>
    entry.kind === "answer" &&
    button(".link", "Change this answer", () => revise(entry), {
      "aria-label": `Change this answer, for case ${entry.id}`,
    });
  const ground = ({ text, entry }) => h("li", `${capital(text)}. `, change(entry));
  const item = ({ text, answer, path }) =>
    h(
      "li.stack.tight",
      h("p", h("strong", `${capital(text)}.`), " ", change(answer)),
      h("ul.changed", path.map(ground)),
    );
  const lead =
    "An answer to a whole case tests the parts. Either it is wrong, or one of the steps beneath it is.";
  return (
    worst.length > 0 &&
    h(
      "section.card.stack",
      heading("Answers that the parts rule out", lead),
      h("ul.list", worst.map(item)),
    )
  );
}
