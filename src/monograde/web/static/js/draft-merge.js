// An unsaved set-up form, joined with a change that was saved since it was begun.

import { emptyColumn, same } from "./drafts.js";

const PIECES = {
  "the table": ["upload", "file", "savedSpec", "known", "knownFor"],
  "the grades": ["grades", "aliases", "removed", "order"],
  "the formulas": ["formulas"],
  "the parts": ["parts", "final"],
  "the column that names the cases": ["id"],
};
const NAMES = ["name", "was", "renamed"];
const CHOICES = Object.keys(emptyColumn("")).filter((key) => !NAMES.includes(key));

const pick = (from, keys) => Object.fromEntries(keys.map((key) => [key, from[key]]));
const text = (piece) => JSON.stringify(piece, (key, value) => (key === "key" ? undefined : value));

/**
 * Put into the draft `theirs` whatever `mine` has changed in its `base`. `columnNow` gives a
 * column's name today. Returns the names of the pieces that were `kept`, and of those that were
 * `lost` since both had changed them.
 */
export function mergeDraft(base, mine, theirs, columnNow) {
  const [kept, lost] = [new Set(), new Set()];

  function merge(title, keys, [base, mine, theirs]) {
    const [before, wanted, now] = [base, mine, theirs].map((one) => text(pick(one, keys)));
    if (wanted === before || wanted === now) return;
    (now === before ? kept : lost).add(title);
    if (now === before) Object.assign(theirs, pick(mine, keys));
  }

  for (const [title, keys] of Object.entries(PIECES)) merge(title, keys, [base, mine, theirs]);
  const find = ({ columns }, name) => columns.find((one) => one.name === name) ?? emptyColumn(name);
  const removed = base.columns
    .filter(({ name }) => !mine.columns.some(({ was }) => was === name))
    .map(({ name }) => ({ ...emptyColumn(name), was: name }));
  for (const column of [...mine.columns, ...removed]) {
    const name = column.was ? columnNow(column.was) : column.name;
    const title = `“${name || column.renamed}”`;
    const found = name ? find(theirs, name) : emptyColumn(""); // a grid's new factor has no name
    const versions = [find(base, column.was), column, found];
    merge(title, CHOICES, versions);
    merge(title, ["renamed"], versions);
    found.was ??= column.was && name;
    if (column.was && !same(column.name, column.was)) found.name = column.name; // in a newer table
    if (kept.has("the parts")) found.key = column.key;
    if (!theirs.columns.includes(found)) theirs.columns.push(found);
  }
  theirs.columns = theirs.columns.filter(
    ({ kind, renamed, name, was }) => kind || renamed || (was && was !== name),
  );
  return { kept: [...kept], lost: [...lost] };
}
