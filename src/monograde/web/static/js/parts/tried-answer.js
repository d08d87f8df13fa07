// Saving a case that was only tried as an answer, which is then in no row of the table.

import { field, h, select } from "../dom.js";
import { grader, kept } from "../memory.js";
import { action } from "../notices.js";
import { savedNews } from "./news.js";

/** `values` are as they were typed, and `grade` is what the case got. `onSaved` gets the news. */
export function triedAnswerView(project, values, grade, onSaved) {
  const problem = h("div.slot");
  const memory = kept(project, "tried-note", "");
  const note = h("input", {
    value: memory.get(),
    autocomplete: "off",
    oninput: () => memory.set(note.value),
  });
  const keys = new Map(); // a retry carries its first attempt's key, so it cannot be saved twice
  const menu = select(
    project.grades.names.map((name) => [name, name]),
    grade,
    (name) => (grade = name),
  );
  const number = h("input", {
    autocomplete: "off",
    "data-unsaved": "Your number for the case that you tried",
    oninput: () => (menu.disabled = number.value.trim() !== ""),
  });
  const onsubmit = action(problem, "The answer was not saved.", async () => {
    const given = menu.disabled ? { number: number.value.trim() } : { grade };
    const body = { values, ...given, note: note.value.trim() || null, by: grader.get() };
    const attempt = JSON.stringify(body);
    if (!keys.has(attempt)) keys.set(attempt, crypto.randomUUID());
    const saved = await project.post("tried-answers", { ...body, key: keys.get(attempt) });
    memory.forget();
    onSaved(savedNews(project, saved));
  });
  const effect =
    project.parts.length > 0
      ? "An answer to a whole case tests the parts, and settles nothing else."
      : "It counts like any other answer, and your table gains no row.";
  return h(
    "details",
    { open: note.value !== "" },
    h("summary", "Save this case as an answer"),
    h(
      "form.stack.snug",
      { onsubmit },
      h("p.soft.small", effect),
      h(
        "div.form-grid",
        project.number && field("Its number", number),
        field(project.number ? "Or only its grade" : "The grade that it deserves", menu),
        field("Note (optional)", note),
      ),
      problem,
      h("div", h("button.primary", "Save the answer")),
    ),
  );
}
