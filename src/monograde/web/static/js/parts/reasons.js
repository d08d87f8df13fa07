// The reasons for an answer: the columns that alone raise it to its grade, or cap it there.

import { fill, h, openDialog, whole } from "../dom.js";
import { grader } from "../memory.js";
import { action, failure, notice, panel, trialPanel } from "../notices.js";
import { listed } from "../words.js";
import { contradictionsView, reachOf } from "./effect.js";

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
  const before = {}; // the ticks that the answer has already, by side
  let trial = null; // the request for what the ticks would do
  let seen = null; // that request, once its reply is on show

  const request = () => ({
    id,
    by: grader.get(),
    ...Object.fromEntries(sides.map((side) => [side.name, ticked(side)])),
  });

  const effect = trialPanel("div.stack.tight.small", async () => {
    const mine = trial;
    const found = await mine;
    seen = mine;
    const refusal = found?.refusal;
    if (refusal?.status === 400) return notice("warn", "This cannot be a reason.", refusal.message);
    if (refusal) return failure("This could not be tried.", refusal, describe);
    const reach = found && h(found.covers === found.rows ? "p.notice.warn" : "p", reachOf(found, project.ofCase(id)));
    return found && [reach, contradictionsView(project, found, 2)];
  });

  function describe() {
    key = crypto.randomUUID();
    const given = sides.filter((side) => ticked(side).length > 0);
    const sentence = (side) =>
      `Any case whose ${listed(ticked(side))} ${ticked(side).length > 1 ? "are" : "is"} the same, ` +
      `or further towards “${grades.names.at(side.end)}”, gets ${side.bound} “${side.grade}”, ` +
      "whatever its other values.";
    const changed = sides.filter((side) => `${ticked(side)}` !== `${before[side.name] ?? ""}`);
    const fate = (side) =>
      `This ${given.includes(side) ? "replaces" : "withdraws"} your earlier reason, ` +
      `which named ${listed(before[side.name])}.`;
    fill(
      meaning,
      given.map((side) => h("p", sentence(side))),
      changed.map((side) => before[side.name] && h("p", fate(side))),
    );
    save.disabled = changed.length === 0;
    const wanted = given.length > 0 && changed.length > 0;
    const refused = (error) => ({ refusal: error });
    trial = wanted ? project.post("reason-trials", request()).catch(refused) : null;
    fill(problem);
    effect.refresh();
  }

  const onsubmit = action(problem, "The reasons were not saved.", async () => {
    // Quick keys may come before the warning. It is then read first, and the next Enter saves.
    const [unseen, found] = [seen !== trial, await trial];
    if (unseen && found && (found.clashes > 0 || found.covers === found.rows)) return;
    const saved = await project.post("reasons", { ...request(), key });
    dialog.close();
    onSaved(saved);
  });

  for (const side of sides) {
    const label = (name) => `${name} makes it ${side.bound} ${side.grade}`;
    side.boxes = columns.map(({ name }) =>
      h("input", {
        type: "checkbox",
        "aria-label": label(name),
        "data-unsaved": `What you ticked for case ${id}`,
        onchange: describe,
      }),
    );
  }

  const form = panel("div", async () => {
    const [{ values }, had] = await Promise.all([
      project.get("case", { id }),
      project.get("reasons", { id, by: grader.get() }),
    ]);
    for (const side of sides) {
      const named = columns.filter(({ name }) => had[side.name]?.includes(name));
      for (const column of named) side.boxes[columns.indexOf(column)].defaultChecked = true;
      if (named.length > 0) before[side.name] = named.map(({ name }) => name);
    }
    describe();
    const tick = (at) => (side, second) => {
      const cap = KEYS[at] && h("kbd", { "aria-hidden": "true" }, second ? "⇧" : "", KEYS[at]);
      return h("td", h("label.tick.row", side.boxes[at], cap));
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
      h("div.dock", h("div.stack.tight.docked", { tabindex: 0 }, problem, effect, meaning), h("div", save)),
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
