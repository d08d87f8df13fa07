// Signing a scorecard, and how the signed one stands with what has come since.

import { button, field, h, openDialog } from "../dom.js";
import { grader } from "../memory.js";
import { action, notice } from "../notices.js";

/** `effect` is that of these `sections`. `onSigned(signing)` follows the save. */
export function openSigning(project, { sections, effect, replaces }, onSigned) {
  const key = crypto.randomUUID();
  const problem = h("div.slot");
  const name = h("input", { value: grader.get(), required: true, pattern: ".*\\S.*" });
  const note = h("input", { autocomplete: "off", "data-unsaved": "Your note for the signing" });
  const onsubmit = action(problem, "It was not signed.", async () => {
    const given = { sections, key, by: name.value.trim(), note: note.value.trim() || null };
    const signing = await project.post("scorecard/signatures", given);
    dialog.close();
    onSigned(signing);
  });
  const form = h(
    "form.stack.dialog-end",
    { onsubmit },
    h("p", h("b", `${effect.name}.`), " ", effect.agreement),
    h(
      "p.soft",
      "Signing stores this card in the project, with the name and the date. New answers will not change it.",
      replaces && ` It takes the place of the signed card, ${replaces}.`,
    ),
    field("Signed by", name),
    field("Note, such as the meeting’s name (optional)", note),
    problem,
    h("div", h("button.primary", "Sign")),
  );
  const dialog = openDialog("Sign the scorecard", form);
}

/** `remake(fit)` opens the editor on a revised or a fresh card. */
export function signedView(project, signed, remake) {
  const { message, note, validation, warnings, misfit, against } = signed;
  const answer = ({ id, grade, by }) =>
    h("li", `Case ${id}: `, project.ofCase(id).grades.chips(grade), by && ` by ${by}`);
  const answers = h(
    "details",
    h(
      "summary",
      `Show the ${signed.answers_against > against.length ? "latest " : ""}answers against it`,
    ),
    h("ul.stack.tight", against.map(answer)),
  );
  const problem = h("div.slot");
  const offer = (label, fit) =>
    button(
      "",
      label,
      action(problem, "No card was made.", () => remake(fit)),
    );
  const mend = misfit
    ? offer("Fit a new card", { fresh: true })
    : offer("Revise it", { revise: true });
  const warning = notice("warn", "The signed card needs another look.", warnings.join("\n"), mend);
  if (against.length > 0) warning.lastElementChild.before(answers);
  return h(
    "div.stack.snug",
    h("p", h("b", message), note && ` “${note}”`, " The figures above are from that day."),
    validation && h("p", validation.message),
    warnings.length > 0 && warning,
    problem,
  );
}
