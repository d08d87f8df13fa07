// A column that the grades show to be best or worst in the middle, and the way to say so.

import { button, h, openDialog } from "../dom.js";
import { middleOf } from "../drafts.js";
import { action, notice } from "../notices.js";
import { middleFields } from "./column-trial.js";

/**
 * `found` is the doubt. `spec()` resolves to the spec in force, and `save(spec, column)` takes it
 * with that column changed. The dialog stays open if `save` fails.
 */
export function bendView(found, spec, save) {
  const { column: name, verdict, middle } = found;
  const problem = h("div.slot");
  const open = action(problem, "The column was not changed.", async () => openBend(found, await spec(), save));
  const way = verdict.startsWith("best") ? "fall" : "rise";
  const offer = button("", `Make it ${verdict}…`, open, { "aria-description": name });
  const why = `The grades ${way} on both sides of about ${middle}.`;
  return [notice("warn", `“${name}” looks ${verdict}.`, why, offer), problem];
}

function openBend({ column: name, verdict, middle }, spec, save) {
  const kind = verdict.split(" ")[0];
  const before = spec.columns.find((one) => one.name === name);
  const column = { ...before, kind, middle: [middle] };
  const problem = h("div.slot");
  const onsubmit = action(problem, "The column was not changed.", async () => {
    const after = { ...column, middle: middleOf(column) };
    if (after.middle.length === 0) throw new Error(`Say which values of “${name}” are ${kind}.`);
    await save({ ...spec, columns: spec.columns.map((one) => (one === before ? after : one)) }, after);
    dialog.close();
  });
  const lead =
    `Give the one value that is ${kind}, or both ends of a range. The further a case is from it, ` +
    `the ${kind === "best" ? "lower" : "higher"} its grade may be. The grades given so far stay.`;
  const submit = h("div.dock", h("div", h("button.primary", `Make it ${verdict}`)));
  const form = h("form.stack", { onsubmit }, h("p", lead), middleFields(column, () => {}), problem, submit);
  const dialog = openDialog(`Where is “${name}” ${kind}?`, form);
}
