// A rule put together from menus, with what it would do shown as it is built.

import { button, field, fill, h, heading, select, textBox } from "../dom.js";
import { grader, unstatedRules } from "../memory.js";
import { action, notice, trialPanel } from "../notices.js";
import { capital, count } from "../words.js";
import { contradictionsView, reachOf } from "./effect.js";
import { valueControl } from "./value-field.js";

const BOUNDS = [
  ["at_least", "at least"],
  ["at_most", "at most"],
];

/**
 * In a hierarchy, `project` is that of one part, and `lead` the menu of parts. `onStated(news)`
 * follows a save. `refresh()` works out again what the rule would do.
 */
export function ruleForm(project, onStated, lead) {
  const { grades, columns, part } = project;
  const blank = () => ({ bound: "at_least", grade: grades.names.at(-1), when: [], note: "" });
  const memory = unstatedRules(project);
  const rule = memory.get()[part ?? ""] ?? blank();
  const remember = () => memory.set({ ...memory.get(), [part ?? ""]: rule });
  let key = null; // the same in every attempt to save the same rule

  const sentence = h("div.stack.snug");
  const problem = h("div.slot");
  const save = h("button.primary", { disabled: true }, "State this rule");
  const note = textBox("", (text) => remember((rule.note = text)));
  const request = () => ({ when: rule.when, [rule.bound]: rule.grade, part, by: grader.get() });
  const complete = () => rule.when.length > 0 && rule.when.every(([, value]) => value !== null);

  const effect = trialPanel("div", async () => {
    if (!complete()) return null;
    try {
      return ruleEffectView(project, await project.post("rule-trials", request()));
    } catch (error) {
      if (error.status !== 400) throw error;
      return notice("warn", "This cannot be a rule.", error.message);
    }
  });

  function edited() {
    remember();
    key = crypto.randomUUID();
    save.disabled = !complete();
    fill(problem);
    effect.refresh();
  }

  /** Change the rule and draw it again, leaving the focus on the control with this label. */
  function change(changes, focus) {
    Object.assign(rule, changes);
    draw();
    [...sentence.querySelectorAll("[aria-label]")].find((e) => e.ariaLabel === focus)?.focus();
  }

  const unused = () => columns.filter(({ name }) => !rule.when.some(([used]) => used === name));

  function condition(column) {
    const end = rule.bound === "at_least" ? column.choices.at(-1) : column.choices[0];
    return [column.name, end ?? null];
  }

  function conditionView([name, value], at) {
    const column = columns.find((one) => one.name === name);
    const label = `Column ${at + 1}`;
    const choices = columns.filter((one) => one === column || unused().includes(one));
    const chosen = (other) => change({ when: rule.when.with(at, condition(other)) }, label);
    const further = h("span.soft", beyond(column, value, rule.bound === "at_least"));
    function typed(text) {
      rule.when[at][1] = text;
      fill(further, beyond(column, text, rule.bound === "at_least"));
      edited();
    }
    const remove = () => change({ when: rule.when.toSpliced(at, 1) }, "Add a condition");
    return h(
      "div.condition",
      h("span.soft", at === 0 ? "if" : "and"),
      h(
        "div.line",
        select(
          choices.map((one) => [one, one.name]),
          column,
          chosen,
          { "aria-label": label },
        ),
        h("span.soft", "is"),
        valueControl(column, value, typed, {
          fewAsMenu: true,
          "aria-label": `Value of ${name}`,
          placeholder: column.typical && `such as ${column.typical}`,
        }),
        further,
      ),
      button(".quiet", "×", remove, { "aria-label": `Remove the condition on ${name}` }),
    );
  }

  function draw() {
    const raising = rule.bound === "at_least";
    const turn = (bound) => change({ bound, grade: grades.names.at(raising ? 0 : -1) }, "Bound");
    const add = () =>
      change({ when: [...rule.when, condition(unused()[0])] }, `Column ${rule.when.length + 1}`);
    const chosen = (grade) => edited((rule.grade = grade));
    note.value = rule.note;
    fill(
      sentence,
      h(
        "div.line",
        h("span.soft", "A case is"),
        select(BOUNDS, rule.bound, turn, { "aria-label": "Bound" }),
        select(grades.boundedBy(rule.bound), rule.grade, chosen, { "aria-label": "Grade" }),
      ),
      rule.when.map(conditionView),
      unused().length > 0 &&
        h("div", button("", "Add a condition", add, { "aria-label": "Add a condition" })),
    );
    edited();
  }

  const onsubmit = action(problem, "The rule was not saved.", async () => {
    const stated = await project.post("rules", {
      ...request(),
      note: rule.note.trim() || null,
      key,
    });
    change(blank());
    onStated(statedNews(project, stated));
  });

  draw();
  const form = h(
    "form.card.stack",
    { onsubmit, "aria-label": "State a rule" },
    heading("State a rule", "Where a few values decide by themselves, a rule saves questions."),
    lead,
    sentence,
    effect,
    field("Note (optional)", note),
    problem,
    h("div", save),
  );
  form.refresh = edited;
  return form;
}

/** The other values that a condition takes in. */
function beyond({ kind, dated, choices, measured, range }, value, raising) {
  if (value === "blank" && !choices.includes(value)) return "";
  if (range.length > 0) return raising ? "or better, on its side" : "or worse, on its side";
  if (kind === "same" || (!measured && value === choices.at(raising ? -1 : 0))) return "";
  if (!measured) return raising ? "or above" : "or below";
  const [less, more] = dated ? ["earlier", "later"] : ["less", "more"];
  return `or ${raising === (kind === "up") ? more : less}`;
}

function ruleEffectView(project, trial) {
  const understood = `${capital(trial.rule.text)}.`;
  if (trial.repeated) return notice("", understood, "This rule is stated already.");
  return h(
    "div.stack.snug",
    notice("", understood, reachOf(trial, project)),
    contradictionsView(project, trial),
  );
}

function statedNews(project, { entry, repeated, settled, clashes }) {
  if (repeated) return { headline: "Nothing was added.", detail: "This rule is stated already." };
  const resolve = h("a", { href: project.link("resolve") }, "Resolve");
  return {
    headline: settled ? `The rule settled ${count(settled, project.unit)}.` : "The rule is saved.",
    detail: clashes
      ? [`It clashes with ${count(clashes, "answer")}. `, resolve]
      : "It holds from now on.",
    clash: clashes > 0,
    entry,
  };
}
