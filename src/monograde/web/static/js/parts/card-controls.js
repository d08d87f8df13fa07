// The small controls of the scorecard's editor. Each one's label is unique within its section.

import { button, h, select, textBox } from "../dom.js";

export const levelName = (level) => (level === "" ? "blank" : level);

/**
 * `edits.typed()` is told of each new value. `edits.reshaped(label)` is told of a change that needs
 * other controls, and of the one that then gets the focus.
 */
export function controls(edits) {
  function box(label, value, set, attributes) {
    const typed = (text) => {
      set(text);
      edits.typed(input);
    };
    const usual = { "aria-label": label, spellcheck: "false" };
    const input = textBox(value, typed, { ...usual, ...attributes });
    return input;
  }

  /** `work` changes the card, and returns the label of the control to go on with. */
  const reshaping = (work) => (value) => edits.reshaped(work(value));

  return {
    /** A box for the whole number at `owner[key]`. */
    number: (label, owner, key, placeholder) =>
      box(label, owner[key], (text) => (owner[key] = text), { class: "points", placeholder }),

    /** A box for one value of a column. */
    limit: (label, limit, { typical }) =>
      box(label, limit.text, (text) => Object.assign(limit, { text, exact: null }), {
        class: "limit",
        placeholder: typical && `such as ${typical}`,
      }),

    tick(label, text, checked, set) {
      const onchange = ({ target }) => edits.typed(null, set(target.checked));
      const input = h("input", { type: "checkbox", checked, onchange, "aria-label": label });
      return h("label.tick.row", input, text);
    },

    menu: (label, options, chosen, set) =>
      select(
        options,
        chosen,
        reshaping((value) => (set(value), label)),
        { "aria-label": label },
      ),

    press: (label, text, work, style = ".quiet") =>
      button(style, text, reshaping(work), { "aria-label": label, title: label !== text && label }),

    /** A menu and a button, since the arrow keys would add each choice that they pass. */
    adder(what, options, add, where = "") {
      if (options.length === 0) return null;
      let [[chosen]] = options;
      const label = { "aria-label": `The ${what} to add${where}` };
      return h(
        "div.line",
        select(options, chosen, (value) => (chosen = value), label),
        this.press(`Add this ${what}${where}`, `Add this ${what}`, () => add(chosen), ""),
      );
    },
  };
}

/** As options of a menu, the values of an unordered column that are not `listed` yet. */
export const unlisted = (column, listed) =>
  (column.unlisted ?? []).filter((one) => !listed.includes(one)).map((one) => [one, one]);
