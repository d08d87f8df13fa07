// What the odd cells of one column mean: "65+" among numbers, "NA" among levels, and blanks.

import { button, field, h, select, textBox } from "../dom.js";
import { aliasesOf, among, declaredLevels, mayUse, same, titleOf } from "../drafts.js";

const MOST_UNPLACED = 12; // listed at a time
const BLANKS = [
  [null, "Unknown: compare with no other"],
  ["lowest", "What gives the lowest grade"],
  ["highest", "What gives the highest grade"],
];

const without = (codes, cell) => codes.filter(([other]) => !same(other, cell));
const blanksOf = ({ codes }) => codes.filter(([, to]) => to === null).map(([cell]) => cell);

export function makeBlank(column, cell) {
  column.levels = column.levels.filter((level) => !same(level, cell));
  column.codes = [...without(column.codes, cell), [cell, null]];
}

/** The same for any column of the table. One that is left out is read by the formulas that use it. */
export function blankInTable(draft, name, cell) {
  const column = draft.columns.find((one) => same(one.name, name) || same(titleOf(one), name));
  if (column?.kind) return makeBlank(column, cell);
  for (const [, formula] of draft.formulas)
    if (mayUse(formula, column ?? { name })) formula.missing.push(cell);
}

const row = (cell, ...controls) =>
  h("li.meaning.line", h("span.odd-cell", String(cell)), h("span.soft.small", "is"), controls);

const menu = (column, cell, options, chosen, onchange) =>
  select(options, chosen, onchange, {
    name: `meaning/${column.name}/${cell}`,
    "aria-label": `Meaning of ${cell} in ${column.name}`,
  });

/** For numbers and dates: each code is a blank, or counts as a value. */
export function codeRows(column, { strays }, redraw) {
  for (const { text, near } of strays) {
    if (!column.codes.some(([cell]) => same(cell, text))) column.codes.push([text, near]);
  }
  return column.codes.map((code) => {
    const [cell, to] = code;
    const stray = strays.find(({ text }) => same(text, cell));
    const options = [
      ["blank", "a blank"],
      ["value", "counted as"],
      ...(stray ? [] : [["plain", "no code after all"]]),
    ];
    const choose = (meaning) => {
      code[1] = meaning === "value" ? (stray?.near ?? "") : null;
      if (meaning === "plain") column.codes = without(column.codes, cell);
      redraw();
    };
    const value = textBox(String(to), (text) => (code[1] = text), {
      "aria-label": `Value of ${cell} in ${column.name}`,
    });
    const meaning = to === null ? "blank" : "value";
    return row(cell, menu(column, cell, options, meaning, choose), to !== null && value);
  });
}

/** For levels: each word that has no place in the order is a blank, or is given a place. */
export function unplacedRows(column, { values, blank_words: blankWords }, redraw) {
  const levels = declaredLevels(column);
  const blanks = [...blanksOf(column), ...blankWords];
  const known = [...levels, ...aliasesOf(column).map(([alias]) => alias)];
  const unplaced = (word, at, words) => !among(known, word) && !among(words.slice(0, at), word);
  const fresh = values.filter((word) => !levels.includes(word) && !among(blanks, word));
  const open = fresh.filter((word) => !among(known, word)).slice(0, MOST_UNPLACED);
  const places = column.kind !== "levels" ? [] : ["", ...levels];
  return [...open, ...blanks.filter(unplaced)].map((cell) => {
    const options = [
      ...(open.includes(cell) ? [[null, "not placed yet: choose…"]] : []),
      ["blank", "a blank"],
      ...places.map((below, at) => [at, at ? `a level, above ${below}` : "a level, the lowest"]),
    ];
    const choose = (place) => {
      if (place === "blank") makeBlank(column, cell);
      else if (place !== null) {
        column.codes = without(column.codes, cell);
        column.levels.splice(place, 0, String(cell));
      }
      redraw();
    };
    const item = row(cell, menu(column, cell, options, options[0][0], choose));
    item.classList.toggle("unplaced", open.includes(cell));
    return item;
  });
}

/** For a column with no order: "NA" may be a region. It is one once all values are declared. */
export function unorderedRows(column, { values, blank_words: blankWords }, redraw) {
  const { allowed } = column;
  const blanks = blanksOf(column);
  const words = [...blanks, ...blankWords.filter((word) => !among(blanks, word))];
  const known = [...allowed, ...blanks, ...column.aliases.map(([alias]) => alias)];
  if (allowed.length > 0)
    allowed.push(...values.filter((word) => !allowed.includes(word) && !among(known, word)));
  const options = [
    ["blank", "a blank"],
    ...(values.length ? [["value", "a value like the others"]] : []),
  ];
  return words.map((cell) => {
    const usual = among(blankWords, cell);
    const choose = (meaning) => {
      const others = (allowed.length ? allowed : values).filter(
        (word) => !among([cell, ...blanks], word),
      );
      if (usual || allowed.length)
        column.allowed = meaning === "value" ? [...others, cell] : others;
      if (meaning === "value") column.codes = without(column.codes, cell);
      redraw();
    };
    return row(cell, menu(column, cell, options, among(allowed, cell) ? "value" : "blank", choose));
  });
}

export const blankField = (column) =>
  field(
    `A blank in ${column.name} means`,
    select(BLANKS, column.blank, (blank) => (column.blank = blank)),
  );

/** A box for a cell that stands for something else, such as -1 for "not known". */
export function codeAdder(column, redraw) {
  const add = (event) => {
    event.preventDefault();
    const cell = box.value.trim();
    if (!cell) return;
    column.allowed = column.allowed.filter((word) => !same(word, cell));
    makeBlank(column, cell);
    redraw();
  };
  const box = h("input", {
    name: `code/${column.name}`,
    autocomplete: "off",
    placeholder: "for example: -1",
    onkeydown: (event) => event.key === "Enter" && add(event),
  });
  const more = { "aria-label": `Add the code to ${column.name}` };
  return h("div.line.ended", field(`A code in ${column.name}`, box), button("", "Add", add, more));
}
