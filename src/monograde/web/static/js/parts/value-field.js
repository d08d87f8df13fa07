// A control for one value of a column: a menu of its levels, or a box to type in.

import { h, select } from "../dom.js";

/** `onchange` gets the text, or null for a blank. A menu offers a blank only `withBlank`. */
export function valueControl(column, value, onchange, { withBlank = false, ...attributes } = {}) {
  const measured = ["up", "down"].includes(column.kind);
  if (!measured && column.choices.length > 0) {
    const options = column.choices.map((choice) => [choice, choice]);
    return select(
      [...options, ...(withBlank ? [[null, "(blank)"]] : [])],
      value,
      onchange,
      attributes,
    );
  }
  const oninput = (event) => onchange(event.target.value.trim() || null);
  return h("input", { value, autocomplete: "off", oninput, ...attributes });
}
