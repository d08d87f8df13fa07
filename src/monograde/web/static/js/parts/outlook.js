// What the model says of the whole: advice on stopping, spot checks, and doubted columns.

import { button, h } from "../dom.js";
import { grader } from "../memory.js";
import { action, notice } from "../notices.js";
import { bendText, count } from "../words.js";
import { bendView } from "./bend.js";
import { confirmCost } from "./changes.js";
import { redrawWith } from "./news.js";

export function adviceView(status) {
  const { advice, spot_checks: checks, trusted, blank_rows: blanks } = status;
  const held = `${checks.held} of ${count(checks.asked, "spot check")} held.`;
  return [
    h("p", advice.message),
    blanks > 0 && status.estimated > 0 && blanksView(blanks),
    checks.asked > 0 && h("p.small.soft", held),
    !trusted &&
      h(
        "p.small.soft",
        "The answers disagree too often for one to settle another, so unanswered rows are estimated. ",
        status.to_restore_trust,
      ),
  ];
}

export const blanksView = (rows) =>
  h("p.small.soft", `${count(rows, "row")} with a blank can be compared with no other.`);

/** The offer to add a formula that the answers speak for. */
export function suggestionView(project, { name, formula, order, message }) {
  const problem = h("div.slot");
  const add = action(problem, "The formula was not added.", async () => {
    const { entry } = await project.post("formulas", { name, formula, order, by: grader.get() });
    const detail = "Your answers stay. Set-up can rename it.";
    redrawWith({ headline: `The column “${name}” is added.`, detail, entry });
  });
  const text = `${message} Add it only if that is how you think.`;
  return [notice("", "A formula may help.", text, button("", "Add this formula", add)), problem];
}

function bendOffer(project, found) {
  async function save(spec, { name, kind, middle }) {
    const send = (more) => project.post("setup", { spec, by: grader.get(), ...more });
    const label = `Make it ${found.verdict}`;
    const trial = await send({ dry_run: true });
    if (!(await confirmCost({ ...trial, outlived: 0 }, `${label}?`, "Your answers would stay.", label))) return;
    const { entry } = await send({ dry_run: false });
    const detail = `${bendText(kind, middle)}. Your answers stay.`;
    redrawWith({ headline: `“${name}” is now ${found.verdict}.`, detail, entry });
  }
  return bendView(found, async () => (await project.get("setup")).spec, save);
}

/** A warning for each column whose direction the answers speak against. */
export function suspectsView(project, suspects) {
  return suspects.map((found) => {
    const { column, middle, reversible } = found;
    if (middle) return bendOffer(project, found);
    const problem = h("div.slot");
    const remedy = (path, label, done) => {
      const send = (more) => project.post(path, { column, by: grader.get(), ...more });
      const mend = action(problem, "The column was not changed.", async () => {
        const trial = await send({ dry_run: true });
        const lead = `Your answers would stay, and “${column}” would be ${done}.`;
        if (!(await confirmCost({ ...trial, outlived: 0 }, `${label}?`, lead, label))) return;
        const { entry, flagged } = await send();
        const aside = flagged.length > 0 ? " The rules and reasons that name it are set aside." : "";
        const detail = `Your answers stay.${aside}`;
        redrawWith({ headline: `“${column}” is ${done}.`, detail, entry });
      });
      return button("", label, mend);
    };
    const ordered = project.columns.find(({ name }) => name === column)?.kind !== "same";
    const doubt = reversible
      ? "Your answers fit better with its direction reversed."
      : "Your answers fit as well without it, so it may not bear on the grade.";
    const warning = notice(
      "warn",
      `Check “${column}”.`,
      doubt,
      !reversible && remedy("omissions", "Leave this column out", "left out"),
      ordered && remedy("reversals", "Reverse this column", "reversed"),
      h("span.small.soft", "Your answers stay, and Undo takes it back."),
    );
    return [warning, problem];
  });
}
