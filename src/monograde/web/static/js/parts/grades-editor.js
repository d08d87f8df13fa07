// The grades in a set-up form, with the share that each is expected to have, and their cuts.

import { button, field, fill, h, select, textBox } from "../dom.js";
import { cutsEditor } from "./cuts.js";
import { typedLevels } from "./levels.js";
import { keepingFocus } from "./spec-form.js";

/** For a new project: a box to type them into. `show()` redraws it after a change to the draft. */
export function typedGrades(draft, onchange = () => {}) {
  const words = draft.grades.map(({ name }) => name);
  const shares = sharesEditor(draft, onchange);
  const typed = typedLevels(words, {
    label: "Grades",
    prompt: "Grades, lowest first, with commas between",
    placeholder: "for example: reject, review, accept",
    onchange() {
      setGrades(draft, words);
      draft.suggested = false;
      shares.show();
      onchange();
    },
  });
  function show() {
    words.splice(0, words.length, ...draft.grades.map(({ name }) => name));
    typed.show();
    shares.show();
  }
  return { typed, shares, show };
}

export function setGrades(draft, names) {
  const before = new Map(draft.grades.map((grade) => [grade.name, grade]));
  draft.grades = names.map((name) => ({ ...before.get(name), name }));
}

/** For a started project: a box for each grade, so that a new name is told from a new grade. */
export function listedGrades(draft) {
  const shares = sharesEditor(draft);
  return [gradeBoxes(draft, shares.show), shares];
}

/** Those boxes, for the `grades` of a draft or of one of its parts. Only a draft's can be merged. */
export function gradeBoxes(draft, onchange = () => {}) {
  const list = h("ol.grade-list.stack.close", { "aria-label": "Grades" });
  const fates = h("div.slot.line"); // of the answers whose grade is removed
  const names = new Map(draft.grades.map((grade, at) => [grade, at])); // keeps the focus on a move

  function show() {
    keepingFocus(list, () => fill(list, draft.grades.map(gradeView)));
    fill(fates, draft.removed?.map(fateView));
    onchange();
  }

  function fateView(gone) {
    const kept = draft.grades.filter(({ was }) => was);
    if (!kept.some(({ was }) => was === gone.into)) gone.into = null;
    const options = [
      [null, "Set them aside"],
      ...kept.map(({ was, name }) => [was, `Count them as ${name}`]),
    ];
    const menu = select(options, gone.into, (into) => (gone.into = into));
    return field(`The answers that gave “${gone.was}”`, menu);
  }

  function gradeView(grade, at, { length }) {
    const called = grade.was ?? `new grade ${at + 1}`;
    const change = (sign, label, work, disabled) =>
      button(".quiet", sign, () => show(work()), {
        name: `${sign}/${names.get(grade)}`,
        "aria-label": label,
        disabled,
      });
    const take = () => draft.grades.splice(at, 1);
    const remove = () => take() && grade.was && draft.removed?.push({ was: grade.was, into: null });
    const move = (by) => () => draft.grades.splice(at + by, 0, ...take());
    const end = (at === 0 && "lowest") || (at === length - 1 && "highest");
    const was = h("span.small.soft.was");
    const note = () =>
      fill(was, grade.was ? grade.was !== grade.name && `was ${grade.was}` : "new");
    function rename(name) {
      grade.name = name;
      note();
      onchange();
    }
    return h(
      "li",
      h("span.small.soft.grade-end", end),
      textBox(grade.name, rename, { "aria-label": `Name of ${called}` }),
      change("↑", `Move ${called} lower`, move(-1), at === 0),
      change("↓", `Move ${called} higher`, move(1), at === length - 1),
      change("×", `Remove ${called}`, remove, false),
      note(),
    );
  }

  function add() {
    draft.grades.push({ name: "" });
    names.set(draft.grades.at(-1), names.size);
    show();
    list.lastChild.querySelector("input").focus();
  }

  show();
  return [list, fates, h("p", button("", "Add a grade", add))];
}

function sharesEditor(draft, onchange) {
  const cuts = cutsEditor(draft, onchange);
  const fields = h("div.expected");
  const shareField = (grade) => {
    const box = textBox(grade.share, (share) => (grade.share = share), { inputmode: "decimal" });
    return field(`${grade.name}, in %`, box);
  };
  const lead =
    "If a grade is rare, say roughly what share you expect. That guides the first questions, and is never a quota.";
  const element = h(
    "details.small",
    { open: Boolean(draft.order) || draft.grades.some(({ share }) => share) },
    h("summary.soft", "Is a grade rare? Do the grades follow from a number? (optional)"),
    h("div.stack", cuts, h("div", h("p.soft", lead), fields)),
  );
  element.show = () => {
    const named = draft.grades.filter(({ name }) => name.trim());
    element.hidden = named.length < 2;
    fill(fields, named.map(shareField));
    cuts.show();
  };
  element.show();
  return element;
}
