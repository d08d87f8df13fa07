// A form for a case that is not in the table, and the grade that it would get.

import { field, fill, h, heading, whole } from "../dom.js";
import { triedValues } from "../memory.js";
import { failure } from "../notices.js";
import { percent } from "../words.js";
import { groundsView, verdictView } from "./explanation.js";
import { gradeMeters } from "./meters.js";
import { newsView } from "./news.js";
import { triedAnswerView } from "./tried-answer.js";
import { valueControl } from "./value-field.js";

export function trialView(project, signal) {
  const memory = triedValues(project);
  const usual = project.sources.map(({ name, typical }) => [name, typical]);
  const values = new Map([...usual, ...memory.get()]);
  const result = h("div.slot.stack.divided", { role: "status" });
  let wanted = null; // the request whose reply may be shown: none, once a value has changed
  const said = newsView(project, changed, { floating: true, signal });

  function changed(news) {
    said.show(news);
    if (wanted) form.requestSubmit();
    submit.focus({ preventScroll: true });
  }

  function input(column) {
    const change = (value) => {
      values.set(column.name, value);
      memory.set([...new Map(memory.get()).set(column.name, value)]);
      wanted = null;
      fill(result);
    };
    const control = valueControl(column, values.get(column.name), change, { withBlank: true });
    return field(column.name, control);
  }

  async function onsubmit(event) {
    event.preventDefault();
    fill(result, h("p.waiting", "Working…"));
    const typed = Object.fromEntries(values);
    const request = (wanted = project.post("trials", { values: typed }));
    const view = await request.then(
      (why) => [resultView(project, why), triedAnswerView(project, typed, why.grade, changed)],
      (error) => failure("This case could not be graded.", error),
    );
    if (request !== wanted) return;
    fill(result, view);
    result.scrollIntoView({ block: "nearest" });
  }

  const submit = h("button", "Grade this case");
  const form = h(
    "form.stack",
    { onsubmit, "aria-label": "Try a new case" },
    heading("Try a new case", "Trying a case saves nothing."),
    h("div.form-grid", project.sources.map(input)),
    h("div", submit),
  );
  return [h("section.card.stack", form, result), said];
}

function resultView(project, why) {
  const { grades, columns } = project;
  const chance = (name) => ({ share: why.chances[name], text: percent(why.chances[name]) });
  const understood = ({ name }) => h("div", h("dt", name), " ", h("dd", whole(why.values[name])));
  return h(
    "div.halves",
    h(
      "div.stack",
      verdictView(project, why),
      gradeMeters(grades, "Chances", chance),
      h(
        "section.stack.tight.small",
        h("h3", "Understood as"),
        h("dl.carried.line.all", columns.map(understood)),
      ),
    ),
    groundsView(project, why),
  );
}
