// Set-up of a grid: factors and their levels, of which every combination becomes a case.

import { post } from "../api.js";
import { button, field, fill, h } from "../dom.js";
import { typedLevels } from "../parts/levels.js";
import { gradesEditor, specForm, step } from "../parts/spec-form.js";
import { count } from "../words.js";

const SAMPLES = [
  ["Impact", "minor, serious, severe"],
  ["Likelihood", "rare, possible, likely"],
];

export function gridScreen() {
  const factors = new Set();
  const grades = gradesEditor();
  const list = h("ul.list");
  const size = h("span.soft", { role: "status" });

  function showSize() {
    const sizes = [...factors].map(({ levels }) => levels.length).filter(Boolean);
    const cases = sizes.reduce((product, levels) => product * levels, 1);
    fill(size, sizes.length > 1 && `${sizes.join(" × ")} = ${count(cases, "case")}`);
  }

  function addFactor(sample = []) {
    const [example, words] = sample.map((text) => `for example: ${text}`);
    const name = h("input", { placeholder: example, autocomplete: "off" });
    const editor = typedLevels({
      label: "Levels",
      prompt: "Levels, starting with the one that gives the lowest grade",
      placeholder: words,
      onchange: showSize,
    });
    const factor = { name, levels: editor.words };
    const remove = () => {
      factors.delete(factor);
      item.remove();
      showSize();
      more.focus();
    };
    const item = h(
      "li.factor",
      field("Factor", name),
      editor.element,
      button(".quiet", "Remove", remove, { "aria-label": "Remove this factor" }),
    );
    factors.add(factor);
    list.append(item);
    return name;
  }

  function readSpec() {
    const columns = new Map();
    for (const { name, levels } of factors) {
      const title = name.value.trim();
      if (!title && levels.length === 0) continue;
      if (!title) throw new Error(`Name the factor whose levels are ${levels.join(", ")}.`);
      if (levels.length < 2)
        throw new Error(`Give “${title}” at least two levels, with commas between them.`);
      if (columns.has(title)) throw new Error(`Two factors are named “${title}”. Rename one.`);
      columns.set(title, levels);
    }
    if (columns.size === 0) throw new Error("Name at least one factor, and its levels.");
    return { grades: grades.read(), columns: [...columns] };
  }

  const more = button("", "Add a factor", () => addFactor().focus());
  SAMPLES.forEach((sample) => addFactor(sample));
  return h(
    "div.stack.narrow",
    h("h1", "Define a grid"),
    specForm(
      readSpec,
      (spec) => post("new/grid", { spec }),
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
        grades.element,
      ),
    ),
  );
}
