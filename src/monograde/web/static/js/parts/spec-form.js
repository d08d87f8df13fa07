// What the two set-up screens share: numbered steps, the grades, and the closing buttons.

import { post } from "../api.js";
import { button, h, saveAs } from "../dom.js";
import { action } from "../notices.js";
import { linkTo } from "../project.js";
import { typedLevels } from "./levels.js";

export function step(number, title, text, ...content) {
  return h(
    "section.card.stack",
    h("div.stack.tight", h("h2.step", h("span", String(number)), title), h("p.soft", text)),
    content,
  );
}

/** `read()` gives the grades, or throws if there are too few. */
export function gradesEditor() {
  const { element, words, suggest } = typedLevels({
    label: "Grades",
    prompt: "Grades, lowest first, with commas between",
    placeholder: "for example: reject, review, accept",
  });
  function read() {
    if (words.length < 2) throw new Error("Name at least two grades, with commas between them.");
    return words;
  }
  return { element, read, suggest };
}

export const beginGrading = ({ name }) => (location.hash = linkTo(name));

/** `readSpec()` gives the spec or throws what it lacks; `create(spec)` makes the project. */
export function specForm(readSpec, create, ...content) {
  const problem = h("div.slot");
  const start = action(problem, "The project was not started.", async () =>
    beginGrading(await create(readSpec())),
  );
  const save = action(problem, "The spec was not saved.", async () => {
    const { toml } = await post("new/spec", { spec: readSpec() });
    saveAs(new Blob([toml], { type: "application/toml" }), "spec.toml");
  });
  const buttons = h(
    "div.line",
    button(".primary", "Start grading", start),
    button("", "Save the spec", save),
    h("a.button.quiet", { href: "#/" }, "Cancel"),
  );
  return h("div.stack", content, problem, buttons);
}
