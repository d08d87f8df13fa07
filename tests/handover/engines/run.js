// Reads [{xml, cases, engine}] as JSON, and writes each case's decisions, by their labels.
// A case goes by its inputs' labels too. {moment: "2024-01-09T12:00:00"} is a date and time.

import { readFileSync } from "node:fs";
import evalJs from "@hbtgmbh/dmn-eval-js";
import { DmnModdle } from "dmn-moddle";
import { evaluate, unaryTest } from "feelin";

const target = (need) => (need.requiredDecision ?? need.requiredInput).href.slice(1);

function remembered(work) {
  const known = new Map();
  return (key, ...rest) => {
    if (!known.has(key)) known.set(key, work(...rest));
    return known.get(key);
  };
}

// A whole engine, for the simple part of FEEL. It expects the table where DMN 1.1 had it.
function withEvalJs(elements, decisions) {
  const { parseDecisions, evaluateDecision } = evalJs.decisionTable;
  const parsed = parseDecisions(decisions.map((d) => ({ ...d, decisionTable: d.decisionLogic })));
  return (inputs) => {
    const context = { ...inputs };
    return Object.assign(context, evaluateDecision(decisions.at(-1).id, parsed, context));
  };
}

// All of FEEL, but no tables. A decision sees only what it requires.
function withFeelin(elements, decisions) {
  const names = Object.fromEntries(elements.map((each) => [each.id, each.name]));
  const passes = remembered((text, value) => unaryTest(text, { "?": value }).value === true);
  const valueOf = remembered((text, context) => evaluate(text, context).value);
  const worked = (text, context) => valueOf(JSON.stringify([text, context]), text, context);
  return (inputs) => {
    const values = { ...inputs };
    for (const { name, informationRequirement = [], decisionLogic: table } of decisions) {
      if (table.hitPolicy !== "FIRST") throw new Error(`No hit policy ${table.hitPolicy} here`);
      const seen = informationRequirement.map((need) => names[target(need)]);
      const context = Object.fromEntries(seen.map((each) => [each, values[each]]));
      const given = (table.input ?? []).map(({ inputExpression: { text } }) =>
        worked(text, { [text]: context[text] }),
      );
      const rule = table.rule.find(({ inputEntry = [] }) =>
        inputEntry.every(({ text }, j) => passes(JSON.stringify([text, given[j]]), text, given[j])),
      );
      const result = rule?.outputEntry[0].text ?? "null";
      values[name] = worked(result, result.startsWith('"') ? {} : context);
    }
    return values;
  };
}

async function run({ xml, cases, engine }) {
  const { rootElement, warnings } = await new DmnModdle().fromXML(xml);
  if (warnings.length) throw new Error(warnings[0].message);
  const elements = rootElement.drgElement;
  const decisions = elements.filter((each) => each.decisionLogic);
  const decide = { feelin: withFeelin, "dmn-eval-js": withEvalJs }[engine](elements, decisions);
  const typed = (cell) => (cell?.moment ? evaluate(`@"${cell.moment}"`).value : cell);
  return cases.map((row) => {
    const inputs = elements.filter((each) => !each.decisionLogic);
    const values = decide(Object.fromEntries(inputs.map((i) => [i.name, typed(row[i.label])])));
    return Object.fromEntries(decisions.map((each) => [each.label, values[each.name] ?? null]));
  });
}

const jobs = JSON.parse(readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(await Promise.all(jobs.map(run))));
