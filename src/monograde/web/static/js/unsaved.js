// What this tab has typed and not saved, carried through a change of the project's set-up.

import { same } from "./drafts.js";
import { caseTexts, kept, triedValues, unsentByCase, unstatedRules } from "./memory.js";
import { announce } from "./notices.js";
import { listed, number } from "./words.js";

const CHANGES_NAMED = 4;

/**
 * What has changed since an earlier edition: the `changes` in words, and today's name for a
 * `grade`, for a `column` or part, and for a `level` of either.
 */
export async function changesSince(project, since) {
  const { changes, grades, columns, levels } = await project.get("changes", { since });
  const under = (pairs, name) =>
    (pairs.find(([old]) => old === name) ?? pairs.find(([old]) => same(old, name)))?.[1];
  return {
    changes,
    grade: (name) => under(grades, name) ?? name,
    column: (name) => under(columns, name) ?? name,
    level: (column, name) => under(under(levels, column) ?? [], name) ?? name,
  };
}

/** Say what became of the user's input, if there is anything to say. */
export function announceFates({ changes }, fates) {
  const more = changes.length - CHANGES_NAMED;
  const named = changes.slice(0, CHANGES_NAMED).map((change) => `${change}.`);
  const sentences = [...named, more > 0 && `The history has ${number(more)} more.`, ...fates];
  if (fates.length > 0) announce("The set-up has changed.", sentences.filter(Boolean).join(" "));
}

/** The input that goes with a screen, quoted. Its controls say what they hold in `data-unsaved`. */
export function leftBehind(screen) {
  const text = (box) =>
    box.type === "checkbox" ? box.checked && !box.defaultChecked && box.ariaLabel : box.value.trim();
  const filled = [...screen.querySelectorAll("[data-unsaved]")].filter(text);
  return [...new Set(filled.map((box) => box.dataset.unsaved))].map((what) => {
    const own = filled.filter((box) => box.dataset.unsaved === what);
    return `${what} was not saved: ${listed(own.map((box) => `“${text(box)}”`))}.`;
  });
}

/**
 * Bring the rules being built, the tried case and the unsent notes up to date. `lost` is what was
 * `leftBehind` on the screen before.
 */
export async function carryUnsaved(project, lost) {
  const edition = kept(project, "edition", project.edition);
  if (edition.get() === project.edition) return edition.set(project.edition);
  const now = await changesSince(project, edition.get());
  const notes = await carryNotes(project, now);
  if (edition.get() === project.edition) return; // a later screen has overtaken this one
  announceFates(now, [...carryRules(project, now), ...carryTrial(project, now), ...notes, ...lost]);
  edition.set(project.edition);
}

/** The [column, value] pairs that these columns still take, and the others in words. */
function carryValues(pairs, columns, now, isMenu) {
  const renamed = pairs.map(([name, value]) => [now.column(name), now.level(name, value)]);
  const takes = (column, value) =>
    value === null || !isMenu(column) || column.choices.includes(value);
  const fits = ([name, value]) => columns.some((one) => one.name === name && takes(one, value));
  const lost = renamed.filter((pair) => !fits(pair));
  return [renamed.filter(fits), lost.map(([name, value]) => `“${name} is ${value ?? "…"}”`)];
}

function carryRules(project, now) {
  const [memory, rules, fates] = [unstatedRules(project), {}, []];
  for (const [part, rule] of Object.entries(memory.get())) {
    if (rule.when.length === 0 && !rule.note) continue;
    const own = project.ofPart(now.column(part));
    const grade = ["", "final"].includes(part) ? now.grade(rule.grade) : now.level(part, rule.grade);
    if ((own.part ?? "") !== now.column(part) || (!part && project.parts.length > 0)) {
      const when = rule.when.map(([name, value]) => `${name} is ${value ?? "…"}`).join(" and ");
      const note = rule.note && `, with the note “${rule.note}”`;
      fates.push(`Your unfinished rule fits no part now. It said “${grade} if ${when}”${note}.`);
      continue;
    }
    const [when, lost] = carryValues(rule.when, own.columns, now, (one) => one.choices.length > 0);
    const possible = own.grades.boundedBy(rule.bound);
    const end = possible.at(rule.bound === "at_least" ? -1 : 0);
    if (!possible.includes(grade)) lost.push(`the grade “${grade}”`);
    rules[own.part ?? ""] = { ...rule, when, grade: possible.includes(grade) ? grade : end };
    const but = lost.length > 0 ? `, without ${lost.join(" and ")}` : "";
    fates.push(`Your unfinished rule is kept${but}. Read it again before you state it.`);
  }
  memory.set(rules);
  return fates;
}

function carryTrial(project, now) {
  const memory = triedValues(project);
  const isMenu = ({ choices, measured }) => choices.length > 0 && !measured;
  const [values, lost] = carryValues(memory.get(), project.sources, now, isMenu);
  memory.set(values);
  return lost.length > 0 ? [`The case that you tried is kept, without ${lost.join(" and ")}.`] : [];
}

/** Whether a case shows what it did, in all the columns that it had then and has now. */
function isUnchanged(before, texts, now) {
  const today = new Map(texts);
  const shared = before.filter(([name]) => today.has(now.column(name)));
  const holds = ([name, text]) => today.get(now.column(name)) === now.level(name, text);
  return shared.length > 0 && shared.every(holds);
}

/** A note or a number never passes to another case that has come to have the same id. */
async function carryNotes(project, now) {
  const [memory, staying, fates] = [unsentByCase(project), {}, []];
  const gone = (error) => (error.status === 400 ? null : Promise.reject(error));
  for (const [id, unsent] of Object.entries(memory.get())) {
    const typed = [unsent.number, unsent.note].filter(Boolean).map((text) => `“${text}”`);
    const shown = await project.get("case", { id }).catch(gone);
    const texts = shown ? caseTexts(project, shown) : [];
    if (isUnchanged(unsent.texts, texts, now)) staying[id] = { ...unsent, texts };
    const fate = id in staying ? "stays with that case" : "is dropped, since that case has changed";
    fates.push(`What you typed for case ${id} ${fate}: ${typed.join(" and ")}.`);
  }
  memory.set(staying);
  return fates;
}
