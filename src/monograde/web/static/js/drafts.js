// What a set-up form holds. Its editors change a draft in place, and it outlives Back and a reload.

import { cutsOf, takeCuts } from "./cut-drafts.js";
import { emptyPart, partsOf, takeParts } from "./part-drafts.js";
import { Upload } from "./uploads.js";

const drafts = new Map(JSON.parse(sessionStorage.getItem("drafts")));
for (const draft of drafts.values()) draft.upload &&= new Upload(draft.upload);

const store = () => sessionStorage.setItem("drafts", JSON.stringify([...drafts]));
addEventListener("pagehide", store);
document.addEventListener("visibilitychange", store);

export const savedDraft = (key) => drafts.get(key);
export const forgetDraft = (key) => drafts.delete(key);

export function keepDraft(key, draft) {
  drafts.set(key, draft);
  return draft;
}

export const emptyDraft = () => ({
  own: false, // it is that of a started project
  inherited: false, // it was filled in for a file of another name
  title: "", // the project's name, if it was typed
  upload: null,
  file: {}, // how the file is read
  savedSpec: null, // the name of the file that filled the form
  columns: [], // see `emptyColumn`
  formulas: [], // [its place among the spec's columns, the column as the spec has it and `renamed`]
  grades: [], // { name, share in percent, was: its name in the project }
  aliases: [], // [a word among known grades, the grade that it counts as or "" for none]
  removed: [], // a started project's grades: { was, into: the `was` of the one it is merged into }
  suggested: false, // the grades came from the known column, and nobody has confirmed their order
  order: null, // of the number, if answers are numbers: see `takeCuts`
  parts: [], // see `emptyPart`
  final: emptyPart(), // what the final grade takes besides what no part does, and in which way
  known: null,
  knownFor: null, // the id of the newer table for which `known` was proposed
  id: null,
});

export const emptyColumn = (name) => ({
  name, // in the table on show
  was: null, // in the project
  renamed: null,
  kind: null, // left out; or "up", "down", "levels", "chains", "same", "best" or "worst"
  levels: [],
  chains: [],
  allowed: [], // the declared values of a "same" column
  blank: null,
  codes: [], // [cell, the value that it counts as, or null for a blank]
  aliases: [], // [another spelling, its level]
  middle: [], // the ends of the range that is best or worst
  had: [], // the levels that a started grid's factor has in the project
  respelt: [], // [one of those, its new name or null], where the user said so
  assumed: null, // the level of a new factor that the answers so far were given for
});

/** Near enough to how the server matches names and levels, which has the last word. */
export function same(one, other) {
  const key = (value) => {
    const text = String(value).trim().toLowerCase().replace(/\s+/g, " ");
    return /^-?(0|[1-9]\d*)\.\d+$/.test(text) ? String(Number(text)) : text;
  };
  return key(one) === key(other);
}

export const among = (words, word) => words.some((other) => same(other, word));

export const formulasOf = (spec) => [...spec.columns.entries()].filter(([, one]) => one.formula);

/** Fill a draft from a spec. If it is the project's own, each name is remembered as `was`. */
export function takeSpec(draft, spec, { own = false } = {}) {
  const before = new Map(draft.grades.map(({ name, was }) => [name, was]));
  const shares = new Map(spec.shares);
  draft.grades = spec.grades.map((name) => ({
    name,
    was: own ? name : before.get(name),
    share: shares.has(name) ? String(Number((100 * shares.get(name)).toPrecision(12))) : "",
  }));
  draft.formulas = formulasOf(spec);
  const read = spec.columns.filter(({ formula }) => !formula);
  draft.columns = read.map(({ kind, levels, chains, missing, codes, ...rest }) => ({
    ...emptyColumn(rest.name),
    ...rest,
    kind,
    levels: kind === "levels" || isBent(kind) ? levels : [],
    chains: kind === "chains" ? chains : [],
    allowed: kind === "same" ? levels : [],
    codes: [...missing.map((cell) => [cell, null]), ...codes],
  }));
  takeParts(draft, spec, own);
  takeCuts(draft, spec.number);
  const { id, aliases } = spec;
  Object.assign(draft, { id, aliases, suggested: false });
  return draft;
}

export const isBent = (kind) => kind === "best" || kind === "worst";

export function isMeasured({ kind, levels }) {
  return kind === "up" || kind === "down" || (isBent(kind) && levels.length === 0);
}

export const titleOf = (column) => column.renamed?.trim() || column.name;

export function declaredLevels({ kind, levels, chains, allowed }) {
  if (isBent(kind)) return levels;
  return { levels, chains: [...new Set(chains.flat())], same: allowed }[kind] ?? [];
}

/** Those whose level is still there, and that have not become a level or a blank themselves. */
export function aliasesOf(column) {
  const levels = declaredLevels(column);
  const taken = [...levels, ...column.codes.map(([cell]) => cell)];
  return column.aliases.filter(
    ([alias, level]) => !among(taken, alias) && (levels.length === 0 || among(levels, level)),
  );
}

export function columnSpec(column) {
  const { kind, codes } = column;
  const levels = declaredLevels(column);
  const measured = isMeasured(column);
  return {
    name: titleOf(column),
    kind,
    levels,
    chains: kind === "chains" ? column.chains.filter((chain) => chain.length > 0) : [],
    blank: kind === "same" ? null : column.blank,
    missing: codes
      .filter(([cell, to]) => to === null && !among(levels, cell))
      .map(([cell]) => cell),
    codes: measured ? codes.filter(([, to]) => to !== null) : [],
    middle: middleOf(column),
    aliases: measured ? [] : aliasesOf(column),
  };
}

/** One end alone stands for a single value. */
export const middleOf = ({ kind, middle }) =>
  isBent(kind) ? middle.filter((end) => String(end ?? "").trim()) : [];

export const formulaSpec = (formula) => ({
  ...formula,
  name: titleOf(formula),
  middle: middleOf(formula),
});

/** Whether a formula's text holds one of a column's names. */
export const mayUse = ({ formula }, column) =>
  [column.name, column.was, titleOf(column)].some(
    (name) => name && formula?.toLowerCase().includes(name.trim().toLowerCase()),
  );

/** The spec that a draft stands for, with these of its columns. Throws what it still lacks. */
export function specOf(draft, columns) {
  const grades = draft.grades.filter(({ name }) => name.trim());
  const nameless = draft.grades.find(({ name, was }) => was && !name.trim());
  if (nameless) throw new Error(`Give the grade “${nameless.was}” a name, or remove it.`);
  if (grades.length < 2) throw new Error("Name at least two grades.");
  for (const column of columns) {
    const empty = columnSpec(column).codes.find(([, to]) => !String(to).trim());
    if (empty) throw new Error(`Say what “${empty[0]}” counts as in ${titleOf(column)}.`);
  }
  const formulas = draft.formulas.map(([, formula]) => formula);
  for (const formula of formulas) {
    if (!titleOf(formula)) throw new Error("In step 1, give the result of each formula a name.");
    if (!formula.kind) throw new Error(`Say which way “${titleOf(formula)}” pushes the grade.`);
  }
  for (const column of [...columns, ...formulas]) {
    if (isBent(column.kind) && middleOf(column).length === 0)
      throw new Error(`Say which values of “${titleOf(column)}” are ${column.kind}.`);
  }
  const id = draft.columns.find(({ name }) => draft.id !== null && same(name, draft.id));
  const entries = columns.map(columnSpec);
  for (const [at, formula] of draft.formulas) entries.splice(at, 0, formulaSpec(formula));
  return {
    grades: grades.map(({ name }) => name.trim()),
    aliases: gradeAliases(draft),
    shares: sharesOf(grades),
    columns: entries,
    parts: partsOf(draft, [...columns, ...formulas]),
    id: id ? titleOf(id) : draft.id,
    file: { ...draft.file },
    number: cutsOf(draft, grades),
  };
}

/** Those that are no grade themselves and whose grade is still there, under its present name. */
export function gradeAliases({ grades, aliases, removed }) {
  const into = (name) => removed.find(({ was }) => was === name)?.into ?? name;
  const grade = (name) =>
    grades.find(({ was }) => was === into(name)) ?? grades.find((one) => same(one.name, name));
  const merges = removed.filter((one) => one.into).map((one) => [one.was, one.into]);
  const names = grades.map(({ name }) => name);
  return [...aliases.filter(([word]) => !among(merges.map(([was]) => was), word)), ...merges]
    .filter(([word, meant]) => !among(names, word) && (meant === "" || grade(meant)))
    .map(([word, meant]) => [word, meant && grade(meant).name.trim()]);
}

function sharesOf(grades) {
  const given = grades.filter(({ share }) => share?.trim());
  const percents = given.map(({ name, share }) => {
    const percent = Number(share.replace(",", ".").replace("%", ""));
    if (percent > 0 && percent < 100) return percent;
    throw new Error(`The expected share of “${name}” must be above 0% and below 100%.`);
  });
  const total = Number(percents.reduce((sum, percent) => sum + percent, 0).toFixed(7));
  if (total > 100 || (total === 100 && given.length < grades.length))
    throw new Error(`The expected shares add up to ${total}%. Lower some, to leave room for all.`);
  return given.map(({ name }, at) => [name.trim(), Number(`${percents[at].toFixed(10)}e-2`)]);
}
