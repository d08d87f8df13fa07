// The editor of a grid's set-up: factors and their levels, of which every combination is a case.

import { button, field, fill, h, textBox } from "../dom.js";
import { declaredLevels, emptyColumn, same, specOf, titleOf } from "../drafts.js";
import { count } from "../words.js";
import { chainsView } from "./column-editor.js";
import { factorChangesView } from "./factor-changes.js";
import { listedGrades, typedGrades } from "./grades-editor.js";
import { typedLevels } from "./levels.js";
import { partsEditor } from "./parts-editor.js";
import { keepingFocus, step, titleField } from "./spec-form.js";

const SAMPLES = [
  ["Impact", "minor, serious, severe"],
  ["Likelihood", "rare, possible, likely"],
];

export const emptyFactor = () => ({ ...emptyColumn(""), kind: "levels" });

export function gridEditor(draft) {
  const { own } = draft;
  const parts = partsEditor(draft, ordered);
  const element = h("div.stack", parts.listeners);
  const list = h("ul.list");
  const size = h("span.soft", { role: "status" });

  function showSize() {
    const sizes = draft.columns.map((factor) => declaredLevels(factor).length).filter(Boolean);
    const cases = sizes.reduce((product, levels) => product * levels, 1);
    const listed = sizes.length > 1 && draft.parts.length === 0;
    fill(size, listed && `${sizes.join(" × ")} = ${count(cases, "case")}`);
  }

  function showFactors() {
    keepingFocus(list, () => fill(list, draft.columns.map(factorView)));
    showSize();
  }

  function factorView(factor, at) {
    const [placeholder, words] = (SAMPLES[at] ?? []).map((text) => `for example: ${text}`);
    const name = textBox(titleOf(factor), (text) => (factor.renamed = text), { placeholder });
    const unordered = factor.kind === "same";
    const changes = own ? factorChangesView(factor) : null;
    const levels = () =>
      typedLevels(unordered ? factor.allowed : factor.levels, {
        label: "Levels",
        prompt: unordered
          ? "Levels, in any order"
          : "Levels, starting with the one that gives the lowest grade",
        placeholder: words,
        onchange: () => showSize(changes?.show()),
      });
    const flip = () => {
      const [kind, key] = unordered ? ["levels", "levels"] : ["same", "allowed"];
      showFactors(Object.assign(factor, { kind, [key]: declaredLevels(factor) }));
    };
    const tick = h("input", {
      type: "checkbox",
      name: `unordered/${at}`,
      checked: unordered,
      onchange: flip,
    });
    const remove = () => {
      showFactors(draft.columns.splice(at, 1));
      more.focus();
    };
    return h(
      unordered ? "li.factor.unordered" : "li.factor",
      h(
        "div.stack.snug",
        field("Factor", name),
        factor.kind !== "chains" &&
          h("label.ticked.row.small.soft", tick, "Its levels have no order"),
      ),
      h(
        "div.stack.snug",
        factor.kind === "chains" ? chainsView(factor, showFactors, changes?.show) : levels(),
        changes,
      ),
      button(".quiet", "Remove", remove, { "aria-label": "Remove this factor" }),
    );
  }

  const more = button("", "Add a factor", () => {
    showFactors(draft.columns.push(emptyFactor()));
    list.lastChild.querySelector("input").focus();
  });

  function ordered() {
    return draft.columns.filter((factor) => titleOf(factor) || declaredLevels(factor).length > 0);
  }

  function spec() {
    const factors = ordered();
    for (const [at, factor] of factors.entries()) {
      const [title, levels] = [titleOf(factor), declaredLevels(factor)];
      if (!title) throw new Error(`Name the factor whose levels are ${levels.join(", ")}.`);
      if (levels.length < (factor.was ? 1 : 2))
        throw new Error(`Give “${title}” at least two levels, with commas between them.`);
      if (factors.slice(0, at).some((other) => same(titleOf(other), title)))
        throw new Error(`Two factors are named “${title}”. Rename one.`);
    }
    if (factors.length === 0) throw new Error("Name at least one factor, and its levels.");
    return specOf(draft, factors);
  }

  function reload() {
    const grades = own ? null : typedGrades(draft);
    showFactors();
    fill(
      element,
      step(
        1,
        "What does the grade depend on?",
        "Every combination of levels becomes a case.",
        list,
        h("div.line.spread", more, size),
      ),
      step(
        2,
        "What are the grades?",
        "A higher level of any factor never gives a lower grade.",
        own ? listedGrades(draft) : [grades.typed, grades.shares],
      ),
      parts.show(),
      !own && h("section.card.halves", titleField(draft, "Grid")),
    );
  }

  reload();
  return { draft, element, spec, reload, ordered };
}
