// The grade buttons, the range switch and the note, with their keys; and saving what they say.

import { button, field, fill, h } from "../dom.js";
import { draft, grader, peeks } from "../memory.js";
import { notice } from "../notices.js";

// A second press this soon after a case appears was meant for the case before it.
const GRACE_MS = 350;

/** A button that a letter also presses. */
export function tool(label, key, onclick, attributes = {}) {
  const cap = h("kbd", { "aria-hidden": "true" }, key);
  return button(".quiet", [cap, label], onclick, { "aria-keyshortcuts": key, ...attributes });
}

/** Make a key press the button in `scope` that it is the shortcut of, unless it is being typed. */
export function pressShortcut(event, scope) {
  const typing = event.target.matches("input, textarea, select");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...scope.querySelectorAll("[aria-keyshortcuts]")].find(
    (control) => control.ariaKeyShortcuts === event.key.toUpperCase(),
  );
  if (!target) return;
  event.preventDefault();
  target.click();
}

export class AnswerBar {
  saving = false; // from a press until it has failed; after a success this bar is spent
  #busy = true;
  #rangeStart = null;
  #keys = new Map(); // a retry carries its first attempt's key, so it cannot be saved twice

  /**
   * `shown` is the case, `onSaved` gets the server's acknowledgement, and `replaces` is the
   * number of the log entry that an answer is to take the place of.
   */
  constructor(project, shown, { onSaved, replaces = null, tools = [] }) {
    Object.assign(this, { project, shown, onSaved, replaces });
    const { grades } = project;
    this.buttons = grades.names.map((name, grade) => {
      const key = grades.keys[grade];
      const cap = key && key !== name && h("kbd", { "aria-hidden": "true" }, key);
      const attributes = { "aria-keyshortcuts": key, "aria-disabled": "true" };
      return grades.tint(
        button("", [cap, h("span", name)], () => this.#choose(grade), attributes),
        grade,
      );
    });
    this.range = tool("Range", "R", () => this.#setRange(!this.#inRange), {
      "aria-pressed": "false",
    });
    this.prompt = h("p.slot.small.soft", { role: "status" });
    this.problem = h("div.slot");
    this.note = this.#noteBox();
    this.noteField = field(
      "Note, saved with your answer. Enter takes you back to the grades.",
      this.note,
    );
    this.noteField.hidden = !this.note.value;
    this.group = h(
      "div.grades",
      { role: "group", "aria-label": "Grade", tabindex: -1 },
      this.buttons,
    );
    this.element = h(
      "div.answer-bar",
      { onkeydown: (event) => event.repeat && event.key === "Enter" && event.preventDefault() },
      this.problem,
      this.noteField,
      this.prompt,
      this.group,
      h(
        "div.line.tools",
        this.range,
        tool("Note", "N", () => this.#openNote()),
        tools,
      ),
    );
    setTimeout(() => this.#setBusy(false), GRACE_MS);
  }

  /** Carry on with a note that was begun in `earlier` while this case was on its way. */
  takeNoteFrom(earlier) {
    draft.forget(this.project, earlier.shown.id);
    this.note.value += earlier.note.value;
    this.#openNote();
  }

  skip() {
    return this.#save("skips", {}, "The skip");
  }

  #noteBox() {
    return h("input", {
      value: draft.get(this.project, this.shown.id),
      autocomplete: "off",
      oninput: () => draft.set(this.project, this.shown.id, this.note.value),
      onkeydown: (event) => {
        if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
        event.preventDefault();
        this.group.focus();
      },
    });
  }

  #openNote() {
    this.noteField.hidden = false;
    this.note.focus();
  }

  get #inRange() {
    return this.range.ariaPressed === "true";
  }

  #setRange(on, start = null) {
    this.range.ariaPressed = String(on);
    this.#rangeStart = start;
    this.#light(start, start);
    const next = start === null ? "Choose one end of the range." : "Now choose the other end.";
    fill(this.prompt, on && next);
  }

  #light(low, high) {
    this.buttons.forEach((control, grade) => {
      control.ariaPressed = low !== null && low <= grade && grade <= high ? "true" : null;
    });
  }

  #setBusy(busy) {
    this.#busy = busy;
    for (const control of this.buttons) control.ariaDisabled = String(busy);
  }

  #choose(grade) {
    if (this.#busy || grade === this.#rangeStart) return;
    if (this.#inRange && this.#rangeStart === null) return this.#setRange(true, grade);
    const ends = [this.#rangeStart ?? grade, grade];
    const answer = { low: Math.min(...ends), high: Math.max(...ends) };
    this.#setRange(false);
    this.#light(answer.low, answer.high);
    const details = { peeked: peeks.has(this.project, this.shown.id), replaces: this.replaces };
    this.#save(
      "answers",
      { ...answer, ...details },
      `Your answer “${this.project.grades.words(answer)}”`,
    );
  }

  async #save(path, answer, subject, seen = this.shown.revision) {
    if (this.#busy) return;
    this.#setBusy(true);
    this.saving = true;
    this.group.ariaBusy = "true";
    const { id } = this.shown;
    const body = { ...answer, id, seen, note: this.note.value.trim() || null, by: grader.get() };
    const attempt = JSON.stringify([path, body]);
    if (!this.#keys.has(attempt)) this.#keys.set(attempt, crypto.randomUUID());
    let saved;
    try {
      saved = await this.project.post(path, { ...body, key: this.#keys.get(attempt) });
    } catch (error) {
      this.#setBusy(false);
      this.saving = false;
      this.#light(null);
      const again = (revision) => this.#save(path, answer, subject, revision);
      return this.#showUnsaved(error, subject, again);
    } finally {
      this.group.ariaBusy = "false";
    }
    fill(this.problem);
    draft.forget(this.project, id);
    this.note.value = this.note.value.replace(body.note ?? "", "");
    this.onSaved(saved);
  }

  /** Status 409 means that the case was answered elsewhere, or changed, since it was shown. */
  #showUnsaved(error, subject, again) {
    const moveOn = () => {
      fill(this.problem);
      this.onSaved(null);
    };
    let reason = error.message;
    let actions = [button("", "Try again", () => again())];
    if (error.status === 409) actions = [button("", "Move on", moveOn)];
    if (error.status === 409 && !error.details.new_edition) {
      const insist = async () => {
        const now = await this.project.get("case", { id: this.shown.id }).catch(() => this.shown);
        again(now.revision);
      };
      reason = `Case ${this.shown.id} has been answered or skipped meanwhile, perhaps in another tab.`;
      actions.push(button("", "Save mine anyway", insist));
    }
    let headline = `${subject} was not saved.`;
    if (!this.element.isConnected) {
      // The user left this case while it was being saved, so the news has to follow them.
      document.getElementById("unsaved").append(this.problem);
      headline = `Case ${this.shown.id}: ${headline}`;
      if (error.status !== 409) actions.push(button("", "Drop it", moveOn));
    }
    fill(this.problem, notice("bad", headline, reason, ...actions));
    this.problem.scrollIntoView({ block: "nearest" });
  }
}
