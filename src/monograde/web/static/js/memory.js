// What the browser remembers: the grader's name, unsent work, and which cases were peeked at.

const PEEKS_KEPT = 200;

// A new tab starts with the name typed last, and from then on keeps its own.
sessionStorage.grader ??= localStorage.grader ?? "";

export const grader = {
  get: () => sessionStorage.grader.trim() || null,
  set: (name) => (sessionStorage.grader = localStorage.grader = name),
};

/** Something that this tab remembers of a project, through a reload or a visit to another screen. */
export function kept(project, name, otherwise) {
  const key = `${name}/${project.path}`;
  return {
    get: () => JSON.parse(sessionStorage.getItem(key)) ?? otherwise,
    set: (value) => sessionStorage.setItem(key, JSON.stringify(value)),
    forget: () => sessionStorage.removeItem(key),
  };
}

/** The rule being built for each part, by the part's label. */
export const unstatedRules = (project) => kept(project, "rules", {});

/** What was typed for a new case, as [column, value]. */
export const triedValues = (project) => kept(project, "tried", []);

/** The `note` and the `number` typed for each id, with the `texts` that its case then showed. */
export const unsentByCase = (project) => kept(project, "unsent", {});

/** A case's cells as [column, text], apart from those that are worked out. */
export function caseTexts(project, { id, values, carried }) {
  const ordered = project.ofCase(id).columns.map(({ name }, at) => ({ name, ...values[at] }));
  const cells = [...ordered.filter(({ working }) => !working), ...carried];
  return cells.map(({ name, text }) => [name, text]);
}

/** One of those: `what` is "note" or "number". */
export function unsent(project, shown, what) {
  const memory = unsentByCase(project);
  const set = (text) => {
    const { [shown.id]: own, ...others } = memory.get();
    const now = { ...own, texts: caseTexts(project, shown), [what]: text };
    memory.set(now.note || now.number ? { ...others, [shown.id]: now } : others);
  };
  return { get: () => memory.get()[shown.id]?.[what] ?? "", set, forget: () => set("") };
}

const asked = (project) => localStorage.getItem(`asking/${project.path}`);
const peekedAt = (project) => JSON.parse(localStorage.getItem(`peeks/${project.path}`)) ?? [];

/** Cases whose grade was shown, in any tab. An answer to one is no fair spot check. */
export const peeks = {
  has: (project, id) => peekedAt(project).includes(id),
  add(project, id) {
    const ids = [...peekedAt(project).filter((other) => other !== id), id].slice(-PEEKS_KEPT);
    localStorage.setItem(`peeks/${project.path}`, JSON.stringify(ids));
  },
  /** Remember the question on show, so that coming across its row elsewhere counts as a peek. */
  asking: (project, id) => localStorage.setItem(`asking/${project.path}`, id),
  glimpse(project, rows) {
    if (rows.some(({ id }) => id === asked(project))) peeks.glimpseAll(project);
  },
  glimpseAll(project) {
    if (asked(project) !== null) peeks.add(project, asked(project));
  },
};
