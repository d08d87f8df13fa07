// A control for one value of a column: a menu of its levels, or a box to type in.

import { select, textBox } from "../dom.js";

/**
 * `onchange` gets the text, or null for a blank. A menu offers a blank only `withBlank`, and a
 * column of a few numbers gets a menu only with `fewAsMenu`.
 */
export function valueControl(column, value, onchange, options = {}) {
  const { withBlank, fewAsMenu, placeholder, ...attributes } = options;
  if (column.choices.length > 0 && (fewAsMenu || !column.measured)) {
    const choices = withBlank ? [...column.choices, [null, "(blank)"]] : column.choices;
    return select(choices, value, onchange, attributes);
  }
  return textBox(value, (text) => onchange(text.trim() || null), { placeholder, ...attributes });
}
