// A form for a case that is not in the table, and the grade that it would get.

import { field, fill, h, select } from "../dom.js";
import { action } from "../notices.js";
import { percent } from "../words.js";
import { boundsView, verdict } from "./explanation.js";

export function trialView(project) {
  const values = new Map();
  const problem = h("div.slot");
  const result = h("div.slot.divided", { role: "status" });

  function input({ name, levels, typical }) {
    values.set(name, typical);
    const change = (value) => {
      values.set(name, value);
      fill(result); // a grade is never left beside values that it was not worked out for
    };
    const options = [...levels.map((level) => [level, level]), [null, "(blank)"]];
    if (levels.length > 0) return field(name, select(options, typical, change));
    const oninput = (event) => change(event.target.value || null);
    return field(name, h("input", { value: typical, autocomplete: "off", oninput }));
  }

  const onsubmit = action(problem, "This case could not be graded.", async () => {
    const why = await project.post("trials", { values: Object.fromEntries(values) });
    const chance = (share, grade) => {
      const meter = project.grades.tint(h("i", { "--share": share }), grade);
      return h(
        "li.chance",
        h("span.clipped", project.grades.names[grade]),
        meter,
        h("span", percent(share)),
      );
    };
    const chances = h(
      "ul.stack.tight",
      { "aria-label": "Chances" },
      why.chances.map(chance).reverse(),
    );
    fill(
      result,
      h("div.halves", h("div.stack", verdict(project, why), chances), boundsView(project, why)),
    );
  });

  return h(
    "form.card.stack",
    { onsubmit, "aria-label": "Try a new case" },
    h("div", h("h2", "Try a new case"), h("p.soft.small", "Nothing that you try here is saved.")),
    h("div.form-grid", project.columns.map(input)),
    h("div", h("button", "Grade this case")),
    problem,
    result,
  );
}
