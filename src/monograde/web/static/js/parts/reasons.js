// The reasons for an answer: the columns that alone raise it to its grade, or cap it there.

import { fill, h, openDialog, whole } from "../dom.js";
import { grader } from "../memory.js";
import { action, panel } from "../notices.js";
import { listed } from "../words.js";

const KEYS = "1234567890";

/** `answer` has the case's `id` and its `grade`. A digit ticks a column; with Shift, as a cap. */
export function openReasons(project, { id, grade }, onSaved) {
  const { grades, columns } = project.ofCase(id);
  const [low, high] = grades.ends(grade);
  const sides = [
    low !== grades.names[0] && { name: "raised_by", bound: "at least", grade: low, end: -1 },
    high !== grades.names.at(-1) && {
      name: "capped_by",
      bound: "at most",
      grade: high,
      end: 0,
    },
  ].filter(Boolean);
  const problem = h("div.slot");
  const meaning = h("div.stack.tight.soft.small", { role: "status" });
  const save = h("button.primary", { disabled: true }, "Save the reasons");
  const ticked = (side) => columns.filter((_, at) => side.boxes[at].checked).map((c) => c.name);
  let key = null; // the same in every attempt to save the same ticks

  function describe() {
    key = crypto.randomUUID();
    const given = sides.filter((side) => ticked(side).length > 0);
    const sentence = (side) =>
      `Any case whose ${listed(ticked(side))} ${ticked(side).length > 1 ? "are" : "is"} the same, ` +
      `or further towards “${grades.names.at(side.end)}”, gets ${side.bound} “${side.grade}”, ` +
      "whatever its other values.";
    fill(
      meaning,
      given.map((side) => h("p", sentence(side))),
    );
    save.disabled = given.length === 0;
  }

  const onsubmit = action(problem, "The reasons were not saved.", async () => {
    const reasons = Object.fromEntries(sides.map((side) => [side.name, ticked(side)]));
    const saved = await project.post("reasons", { id, ...reasons, by: grader.get(), key });
    dialog.close();
    onSaved(saved);
  });

  for (const side of sides) {
    const label = (name) => `${name} makes it ${side.bound} ${side.grade}`;
    side.boxes = columns.map(({ name }) =>
      h("input", { type: "checkbox", "aria-label": label(name), onchange: describe }),
    );
  }

  const form = panel("div", async () => {
    const { values } = await project.get("case", { id });
    const tick = (at) => (side, second) => {
      const cap = KEYS[at] && h("kbd", { "aria-hidden": "true" }, second ? "⇧" : "", KEYS[at]);
      return h("td", h("label.tick", side.boxes[at], cap));
    };
    const row = ({ name }, at) =>
      h(
        "tr",
        h("th", { scope: "row" }, h("div.value-label", name, " ", h("b", whole(values[at].text)))),
        sides.map(tick(at)),
      );
    const top = (side) => h("th", { scope: "col" }, `${side.bound} `, grades.chip(side.grade));
    return h(
      "form.flow",
      { onsubmit },
      h("p.soft", "Tick the values that decide it by themselves. Many more rows then follow."),
      h(
        "table.reasons",
        h("thead", h("tr", h("th", { scope: "col" }, "Alone, these make it"), sides.map(top))),
        h("tbody", columns.map(row)),
      ),
      h("div.dock", problem, meaning, h("div", save)),
    );
  });

  function onkeydown(event) {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
    const box = sides.at(event.shiftKey ? -1 : 0)?.boxes[KEYS.indexOf(digit)];
    const target = box ?? (event.key === "Enter" && !event.target.matches("button") && save);
    if (!target) return;
    event.preventDefault();
    target.click();
  }

  const dialog = openDialog(`Why is case ${id} “${grades.words(grade)}”?`, form, onkeydown);
}
