// The grade buttons, the range switch and the note, with their keys; and saving what they say.

import { button, field, fill, h, textBox } from "../dom.js";
import { needsEnter, tool } from "../keys.js";
import { grader, peeks, unsent } from "../memory.js";
import { failure, notice } from "../notices.js";
import { numberBox, spanText } from "./number-box.js";

// A second press this soon after a case appears was meant for the case before it.
const GRACE_MS = 350;
const ROOMY_GRADES = 6; // more get smaller buttons
const ROOMY_LETTERS = 80; // in all their names; with more, a phone sets them in three columns

export class AnswerBar {
  saving = false; // from a press until it has failed; after a success this bar is spent
  #busy = true;
  #rangeStart = null;
  #typed = ""; // the start of a key of several digits
  #keys = new Map(); // a retry carries its first attempt's key, so it cannot be saved twice

  /**
   * `shown` is the case, `onSaved` gets the server's acknowledgement, and `replaces` is the
   * number of the log entry that an answer is to take the place of. `goal` marks the answer as
   * one of a validation that is to have so many.
   */
  constructor(project, shown, { onSaved, replaces = null, goal = null, tools = [] }) {
    Object.assign(this, { project, shown, onSaved, replaces, goal });
    this.unsent = unsent(project, shown, "note");
    const { grades, number } = project; // with cuts, digits type a number and choose no grade
    const meanings = new Map(Object.entries(project.definitions.grades));
    this.buttons = grades.names.map((name, grade) => {
      const key = grades.keys[grade];
      const keys = needsEnter(key, grades.keys) ? `${key}↵` : key;
      const cap = !number && keys !== name && h("kbd", { "aria-hidden": "true" }, keys);
      const attributes = {
        "aria-keyshortcuts": !number && key.length === 1 && key,
        "aria-disabled": "true",
        title: meanings.get(name),
      };
      const span = number && h("span.span", spanText(number, grade));
      return grades.tint(
        button("", [cap, h("span", name, span)], () => this.#choose(grade), attributes),
        grade,
      );
    });
    const onsave = (typed) => this.#answer({ number: typed }, typed);
    const onleave = () => this.group.focus();
    this.number = number && numberBox(project, shown, { onsave, onleave });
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
      this.buttons.length > ROOMY_GRADES ? "div.grades.many" : "div.grades",
      { role: "group", "aria-label": "Grade", tabindex: -1 },
      this.buttons,
    );
    this.group.classList.toggle("wordy", grades.names.join("").length > ROOMY_LETTERS);
    this.element = h(
      "div.answer-bar",
      { onkeydown: (event) => event.repeat && event.key === "Enter" && event.preventDefault() },
      this.problem,
      this.noteField,
      this.number,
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
    earlier.unsent.forget();
    this.unsent.set((this.note.value += earlier.note.value));
    this.#openNote();
  }

  skip() {
    return this.#save("skips", {}, "The skip");
  }

  /** Take a press that is part of a grade's key, or that cancels one. Returns whether it was. */
  type(event) {
    const taken = this.#type(event.key);
    if (taken) event.preventDefault();
    return taken;
  }

  #type(pressed) {
    const { keys, names } = this.project.grades;
    if (pressed === "Escape" && (this.#typed || this.#inRange)) this.#setRange(false);
    else if (pressed === "Backspace" && this.#typed)
      this.#setRange(this.#inRange, this.#rangeStart);
    else if (pressed === "Enter" && this.#typed) this.#chooseKey(this.#typed);
    else if (this.number) return this.number.begin(pressed);
    else if (!/^[-.,\d]$/.test(pressed)) return false;
    else if (!this.#busy) {
      const typed = this.#typed + pressed.replace(",", ".");
      const longer = keys.filter((key) => key !== typed && key.startsWith(typed));
      if (longer.length === 0) this.#chooseKey(typed);
      else {
        // No clock decides between 1 and 12: a slow typist would save the wrong grade.
        this.#typed = typed;
        const exact = names[keys.indexOf(typed)];
        const more = exact ? `Press Enter for “${exact}”, or type on.` : "Type on.";
        fill(this.prompt, h("kbd", typed), ` ${more} Escape cancels.`);
      }
    }
    return true;
  }

  #chooseKey(key) {
    const grade = this.project.grades.keys.indexOf(key);
    this.#setRange(this.#inRange, this.#rangeStart);
    if (grade < 0) fill(this.prompt, `No grade has the key ${key}.`);
    else this.#choose(grade);
  }

  #noteBox() {
    return textBox(this.unsent.get(), this.unsent.set, {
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
    this.#typed = "";
    this.#light(start, start);
    const next = start === null ? "Choose one end of the range." : "Now choose the other end.";
    fill(this.prompt, on && `${next} Escape cancels.`);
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
    const [low, high] = ends.toSorted((a, b) => a - b);
    this.#setRange(false);
    this.#light(low, high);
    const { grades } = this.project;
    const named = [grades.names[low], grades.names[high]];
    this.#answer({ grade: named }, grades.words(named));
  }

  #answer(given, words) {
    const peeked = peeks.has(this.project, this.shown.id);
    const { replaces, goal } = this;
    const answer = { ...given, peeked, replaces, validating: goal !== null, goal };
    this.#save("answers", answer, `Your answer “${words}”`);
  }

  async #save(path, answer, subject) {
    if (this.#busy) return;
    this.#setBusy(true);
    this.saving = true;
    this.group.ariaBusy = "true";
    const { id, revision: seen } = this.shown;
    const body = { id, seen, ...answer, note: this.note.value.trim() || null, by: grader.get() };
    const attempt = JSON.stringify([path, body]);
    if (!this.#keys.has(attempt)) this.#keys.set(attempt, crypto.randomUUID());
    let saved;
    try {
      saved = await this.project.post(path, { ...body, key: this.#keys.get(attempt) });
    } catch (error) {
      this.#setBusy(false);
      this.saving = false;
      this.#light(null);
      const mistyped = answer.number && error.status === 400;
      if (mistyped) return fill(this.problem, failure(`${subject} was not saved.`, error));
      const again = (changes) => this.#save(path, { ...answer, ...changes }, subject);
      return this.#showUnsaved(error, subject, again);
    } finally {
      this.group.ariaBusy = "false";
    }
    fill(this.problem);
    this.unsent.forget();
    this.number?.forget();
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
        const now = await this.project.get("standing", { entry: this.replaces }).catch(() => ({}));
        again(now);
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
