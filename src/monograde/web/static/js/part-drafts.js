// The parts in a set-up form's draft. They name their inputs by keys, which outlast a new name.

const columnKey = (column) => (column.key ??= `column/${column.name || crypto.randomUUID()}`);

/** `signs` holds "reversed" or "unordered", by the key of each input that has its own direction. */
export const emptyPart = () => ({
  key: crypto.randomUUID(),
  name: "",
  was: null, // its name in the project
  inputs: [],
  signs: {},
  grades: [], // as the draft's own
});

/** Fill a draft from a spec's parts, of which the last gives the final grade. */
export function takeParts(draft, { parts }, own) {
  const before = new Map(draft.parts.map((part) => [part.name, part]));
  const keyOf = (name) => `${parts.some((part) => part.name === name) ? "part" : "column"}/${name}`;
  draft.parts = parts.map(({ name, inputs, grades, reversed, unordered }) => {
    const earlier = before.get(name);
    const was = (grade) => earlier?.grades.find((one) => one.name === grade)?.was;
    return {
      key: keyOf(name),
      name,
      was: own ? name : (earlier?.was ?? null),
      inputs: inputs.map(keyOf),
      signs: Object.fromEntries([
        ...reversed.map((input) => [keyOf(input), "reversed"]),
        ...unordered.map((input) => [keyOf(input), "unordered"]),
      ]),
      grades: grades.map((grade) => ({ name: grade, was: own ? grade : was(grade) })),
    };
  });
  draft.final = draft.parts.pop() ?? emptyPart();
}

/** What a part can take, by key: these columns, and the draft's parts. */
export function candidates(draft, columns) {
  const title = (one) => one.renamed?.trim() || one.name || "the new formula";
  const column = (one) => [columnKey(one), { name: title(one), column: one }];
  const part = (one, at) => [one.key, { name: one.name.trim() || `part ${at + 1}`, part: one }];
  return new Map([...columns.map(column), ...draft.parts.map(part)]);
}

export const takers = (draft, key) => draft.parts.filter(({ inputs }) => inputs.includes(key));

/** The keys that a part takes, among those `known`. The final grade takes whatever no part does. */
export function inputsOf(draft, part, known) {
  const left = [...known.keys()].filter((key) => takers(draft, key).length === 0);
  const keys = [...part.inputs, ...(part === draft.final ? left : [])];
  return [...new Set(keys)].filter((key) => known.has(key));
}

/** The parts of the spec that a draft stands for, with these columns. Throws what they lack. */
export function partsOf(draft, columns) {
  if (draft.parts.length === 0) return [];
  if (draft.grades.some(({ share }) => share?.trim()))
    throw new Error("A project with parts takes no expected shares. Clear them in step 2.");
  const known = candidates(draft, columns);
  const entry = (part) => {
    const keys = inputsOf(draft, part, known);
    const names = (some) => some.map((key) => known.get(key).name);
    const signed = (sign) => names(keys.filter((key) => part.signs[key] === sign));
    return {
      name: part.name.trim(),
      inputs: names(keys),
      grades: part.grades.map(({ name }) => name.trim()).filter(Boolean),
      reversed: signed("reversed"),
      unordered: signed("unordered"),
    };
  };
  const parts = draft.parts.map(entry);
  for (const [at, { name, inputs, grades }] of parts.entries()) {
    const nameless = draft.parts[at].grades.find((grade) => grade.was && !grade.name.trim());
    if (!name) throw new Error(`Give part ${at + 1} a name, or remove it.`);
    if (inputs.length === 0) throw new Error(`Tick what “${name}” depends on, or remove that part.`);
    if (nameless) throw new Error(`In “${name}”, name the grade “${nameless.was}”, or remove it.`);
    if (grades.length < 2) throw new Error(`Name at least two grades for the part “${name}”.`);
  }
  return [...parts, entry(draft.final)];
}

/** The new names of a started project's parts, and of their grades, each as [old, new]. */
export function partRenames({ parts }) {
  const renames = (named) =>
    named.map(({ was, name }) => [was, name.trim()]).filter(([old, name]) => old && old !== name);
  const grades = parts.map(({ was, grades }) => [was, renames(grades)]);
  return { parts: renames(parts), part_grades: grades.filter(([was, own]) => was && own.length) };
}
