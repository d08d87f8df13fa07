// A control for one value of a column: a menu of its levels, or a box to type in.

import { h, select } from "../dom.js";

/**
 * `onchange` gets the text, or null for a blank. A menu offers a blank only `withBlank`, and a
 * column of a few numbers gets a menu only with `fewAsMenu`.
 */
export function valueControl(column, value, onchange, options = {}) {
  const { withBlank, fewAsMenu, placeholder, ...attributes } = options;
  if (column.choices.length > 0 && (fewAsMenu || !column.measured)) {
    const choices = column.choices.map((choice) => [choice, choice]);
    return select(
      withBlank ? [...choices, [null, "(blank)"]] : choices,
      value,
      onchange,
      attributes,
    );
  }
  const oninput = (event) => onchange(event.target.value.trim() || null);
  return h("input", { value, autocomplete: "off", placeholder, oninput, ...attributes });
}
