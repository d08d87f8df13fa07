// What every set-up form shares: numbered steps, and closing buttons that offer to mend a refusal.

import { post } from "../api.js";
import { button, field, fill, h, saveAs, textBox } from "../dom.js";
import { same, titleOf } from "../drafts.js";
import { failure, notice } from "../notices.js";
import { linkTo } from "../project.js";
import { questionView } from "../uploads.js";
import { blankInTable } from "./meanings.js";

export function step(number, title, text, ...content) {
  return h(
    "section.card.stack",
    h("div.stack.tight", h("h2.step.row", h("span", String(number)), title), h("p.soft", text)),
    content,
  );
}

export const beginGrading = ({ name }) => (location.hash = linkTo(name));

export function titleField(draft, placeholder) {
  const box = textBox(draft.title, (text) => (draft.title = text), { placeholder, maxlength: 200 });
  return field("Name of the project", box);
}

/** Redraw part of `element`, and give the focus back to the control of the same name. */
export function keepingFocus(element, redraw) {
  const name = element.contains(document.activeElement) && document.activeElement.name;
  redraw();
  if (name) element.querySelector(`[name="${CSS.escape(name)}"]`)?.focus({ preventScroll: true });
}

/**
 * A form around an editor, which has a `draft`, an `element`, `spec()` and `reload()`.
 * `closing(act)` gives its buttons, where `act(headline, work)` makes a button's listener. The form
 * has `outcome`, a place above the buttons, and Enter presses the `.primary` one.
 */
export function specForm(editor, closing) {
  const outcome = h("div.slot.stack");
  let running = false;

  const act = (headline, work) =>
    async function attempt() {
      if (running) return;
      running = true;
      buttons.ariaBusy = "true";
      fill(outcome);
      try {
        await work();
      } catch (error) {
        fill(
          outcome,
          refusal(headline, error, editor, attempt, () => fill(outcome)),
        );
        outcome.querySelector("button")?.focus({ preventScroll: true });
        buttons.scrollIntoView({ block: "nearest" });
      }
      buttons.ariaBusy = "false";
      running = false;
    };

  const save = act("The spec was not saved.", async () => {
    const toml = await post("new/spec", { spec: await editor.spec() });
    saveAs(new Blob([toml], { type: "application/toml" }), "spec.toml");
  });
  const [main, ...others] = closing(act);
  const keep = button("", "Save the spec", save, {
    title: "A file of these choices, for another table",
  });
  const buttons = h("div.line", main, keep, others);
  const onkeydown = (event) => {
    if (
      event.key === "Enter" &&
      event.target.matches("input") &&
      !event.defaultPrevented &&
      !event.isComposing
    )
      main.click();
  };
  return Object.assign(h("div.stack", { onkeydown }, editor.element, outcome, buttons), {
    outcome,
  });
}

/** The cause, with a button that mends it if there is one. The draft is read anew afterwards. */
function refusal(headline, error, editor, again, dismiss) {
  const { draft } = editor;
  const { setting, cause, column: name, value, choices } = error.details ?? {};
  const named = (wanted) => draft.columns.find((one) => wanted && same(titleOf(one), wanted));
  const column = named(name);
  const mending = (change, retry) => async () => {
    change();
    dismiss();
    await editor.reload();
    if (retry) again();
  };
  const offer = (label, change, retry = true) => button("", label, mending(change, retry));
  const offering = (...offers) => notice("bad", headline, cause, ...offers);
  const visit = () =>
    button("", `Go to ${name}`, () =>
      editor.element.querySelector(`[name="${CSS.escape(`direction/${column.name}`)}"]`)?.focus(),
    );

  if (choices?.length > 0)
    return questionView(error, (key, chosen) => mending(() => (draft.file[key] = chosen), true)());
  if (setting === "order") {
    const confirm = () => (draft.suggested = false);
    return notice(
      "warn",
      "Is this the order of the grades, lowest first?",
      `\n${error.message}`,
      offer("Yes, go on", confirm),
      offer("No, reverse it", () => confirm(draft.grades.reverse()), false),
    );
  }
  if (["missing", "levels", "codes"].includes(setting) && column && value)
    return offering(
      offer(`Take “${value}” as a blank`, () => blankInTable(draft, name, value)),
      visit(),
    );
  if (setting === "grades" && value) {
    const countAs = (grade) => () => draft.aliases.push([value, grade]);
    return offering(
      draft.grades.map(({ name, was }) => offer(`Count it as “${name}”`, countAs(was ?? name))),
      offer("Count it as no grade", countAs("")),
      offer(`Add “${value}” to the grades`, () => draft.grades.push({ name: value }), false),
    );
  }
  if (setting === "id" && draft.id !== null)
    return offering(offer("Number the rows instead", () => (draft.id = null)));
  if (setting === "known" && named(draft.known))
    return offering(
      offer(`Give ${draft.known} no direction`, () => (named(draft.known).kind = null)),
    );
  return failure(headline, error);
}
