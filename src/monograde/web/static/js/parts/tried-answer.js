// Saving a case that was only tried as an answer, which is then in no row of the table.

import { field, h, select, textBox } from "../dom.js";
import { grader, kept } from "../memory.js";
import { action } from "../notices.js";
import { savedNews } from "./news.js";

/** `values` are as they were typed, and `grade` is what the case got. `onSaved` gets the news. */
export function triedAnswerView(project, values, grade, onSaved) {
  const problem = h("div.slot");
  const memory = kept(project, "tried-note", "");
  const note = textBox(memory.get(), memory.set);
  const keys = new Map(); // a retry carries its first attempt's key, so it cannot be saved twice
  const menu = select(project.grades.names, grade, (name) => (grade = name));
  const number = textBox("", (text) => (menu.disabled = text.trim() !== ""), {
    "data-unsaved": "Your number for the case that you tried",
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
