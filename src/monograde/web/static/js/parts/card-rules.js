// Editing a scorecard's rules. `section` is its draft, which is changed in place.

import { h } from "../dom.js";
import { levelName, unlisted } from "./card-controls.js";

const OPS = {
  level: { in: "is one of", "not in": "is none of" },
  date: { ">=": "is on or after", "<=": "is on or before", "<": "is before" },
  number: { ">=": "is at least", "<=": "is at most", "<": "is under" },
};
const BLANK_OPS = { in: "is blank", known: "is not blank" };

/** A condition that points the way its rule's `bound` does. */
function newCondition({ name, holds, kind, levels }, bound) {
  const raising = bound === "at least";
  const measured = raising === (kind !== "down") ? ">=" : "<=";
  return {
    column: name,
    op: holds === "level" ? "in" : measured,
    limit: { text: "" },
    levels: raising ? levels.slice(-1) : levels.slice(0, 1),
    or_blank: false,
  };
}

export function rulesEditor({ rules }, { columns, grades }, use, place) {
  function add() {
    const bound = "at most";
    rules.push({ bound, grade: grades[0], conditions: [newCondition(columns[0], bound)] });
    return `Bound of rule ${rules.length}`;
  }

  function ruleView(rule, at) {
    const name = `rule ${at + 1}`;
    const { conditions } = rule;
    const turn = (bound) =>
      Object.assign(rule, { bound, grade: grades.at(bound === "at most" ? 0 : -1) });
    const earlier = () => (rules.splice(at - 1, 2, rule, rules[at - 1]), `Bound of rule ${at}`);
    const more = () => {
      const free = columns.find((one) => !conditions.some(({ column }) => column === one.name));
      conditions.push(newCondition(free ?? columns[0], rule.bound));
      return `Column of condition ${conditions.length} of ${name}`;
    };
    const view = h(
      "div.stack.snug",
      { role: "group", "aria-label": `Rule ${at + 1}` },
      h(
        "div.line",
        h("b", `${at + 1}.`),
        use.menu(`Bound of ${name}`, ["at least", "at most"], rule.bound, turn),
        use.menu(`Grade of ${name}`, grades, rule.grade, (one) => (rule.grade = one)),
        h("span.badge.stated", { hidden: true }, "stated"),
      ),
      conditions.map((_, number) => conditionView(rule, number, name, columns, use)),
      h(
        "div.line.small",
        use.press(`Add a condition to ${name}`, "Add a condition", more),
        at > 0 && use.press(`Move up ${name}`, "Move up", earlier),
        use.press(`Remove ${name}`, "Remove", () => (rules.splice(at, 1), "Add a rule")),
      ),
    );
    return h("li", place(`rules/${at}`, view));
  }

  return h(
    "div.stack",
    rules.length > 0 && h("ol.list", rules.map(ruleView)),
    h("div", use.press("Add a rule", "Add a rule", add, "")),
  );
}

function conditionView({ conditions, bound }, at, rule, columns, use) {
  const test = conditions[at];
  const name = `condition ${at + 1} of ${rule}`;
  const column = columns.find((one) => one.name === test.column);
  const measured = column.holds !== "level";
  const ops = { ...(measured ? (OPS[column.holds] ?? OPS.number) : OPS.level) };
  if (measured) Object.assign(ops, BLANK_OPS);
  else if (test.op === "known") ops.known = BLANK_OPS.known;
  const setOp = (op) => Object.assign(test, { op, or_blank: measured && op === "in" });
  const setColumn = (other) => (conditions[at] = newCondition(other, bound));
  const remove = () => (conditions.splice(at, 1), `Add a condition to ${rule}`);
  const valued = test.op !== "known" && !(measured && test.op === "in");
  return h(
    "div.card-condition",
    h("span.soft", at === 0 ? "if" : "and"),
    h(
      "div.line",
      use.menu(
        `Column of ${name}`,
        columns.map((one) => [one, one.name]),
        column,
        setColumn,
      ),
      use.menu(`Test of ${name}`, Object.entries(ops), test.op, setOp),
      valued && [
        measured
          ? use.limit(`Value of ${name}`, test.limit, column)
          : ticks(test, column, name, use),
        column.blank &&
          use.tick(`or blank, in ${name}`, "or blank", test.or_blank, (on) => (test.or_blank = on)),
      ],
    ),
    conditions.length > 1 && use.press(`Remove ${name}`, "×", remove),
  );
}

function ticks(test, column, name, use) {
  const shown = column.unlisted ? test.levels : column.levels;
  const tick = (level) =>
    use.tick(
      `${levelName(level)}, in ${name}`,
      levelName(level),
      test.levels.includes(level),
      (on) => {
        test.levels = shown.filter((one) => (one === level ? on : test.levels.includes(one)));
      },
    );
  const add = (level) => ((test.levels = [...test.levels, level]), `${level}, in ${name}`);
  return [shown.map(tick), use.adder("value", unlisted(column, test.levels), add, ` to ${name}`)];
}
