// Putting words in order, lowest first: by arrows, by dragging, or by typing them in that order.

import { button, field, fill, h } from "../dom.js";

/** A row of `levels`, which are reordered in place. `show()` redraws it after any other change. */
export function levelsEditor(levels, label, onreorder = () => {}) {
  const list = h("ol.levels.slot", { "aria-label": label });
  let dragged = null;

  function show() {
    const turn = button(".quiet", "Reverse", reverse, { name: "reverse" });
    const row = [h("li.aside", "lowest"), levels.map(levelView), h("li.aside", "highest", turn)];
    fill(list, levels.length > 1 && row);
  }

  function reverse() {
    levels.reverse();
    show();
    onreorder();
    list.querySelector("[name=reverse]").focus();
  }

  function move(from, to) {
    levels.splice(to, 0, ...levels.splice(from, 1));
    show();
    onreorder();
    const arrows = list.querySelectorAll(".level")[to].querySelectorAll("button:enabled");
    arrows[to > from ? arrows.length - 1 : 0].focus();
  }

  function levelView(level, place) {
    const arrow = (sign, word, to) =>
      button(".quiet", sign, () => move(place, to), {
        "aria-label": `Move ${level} ${word}`,
        disabled: !(to in levels),
      });
    const dragging = {
      draggable: "true",
      ondragstart: () => (dragged = place),
      ondragend: () => (dragged = null),
      ondragover: (event) => dragged !== null && event.preventDefault(),
      ondrop: () => {
        move(dragged, place);
        dragged = null;
      },
    };
    const [lower, higher] = [arrow("←", "lower", place - 1), arrow("→", "higher", place + 1)];
    return h("li", h("div.level", dragging, lower, h("span", level), higher));
  }

  show();
  return Object.assign(list, { show });
}

/**
 * A box to type a list into, above the row of what was understood. The two always agree.
 * `words` is that list, and `suggest(words)` fills the box unless the user has typed in it.
 */
export function typedLevels({ label, prompt, placeholder, onchange = () => {} }) {
  const words = [];
  let typed = false;
  const write = () => (box.value = words.join(words.some((w) => w.includes(",")) ? "; " : ", "));
  const row = levelsEditor(words, label, write);

  function set(wanted) {
    words.splice(0, words.length, ...wanted);
    row.show();
    onchange();
  }

  function suggest(wanted) {
    if (typed) return;
    set(wanted);
    write();
  }

  const box = h("input", {
    placeholder,
    autocomplete: "off",
    oninput() {
      set(split(box.value));
      typed = words.length > 0;
    },
  });
  return { element: h("div.stack.snug", field(prompt, box), row), words, suggest };
}

function split(text) {
  // Where a space follows the commas of the list, one between two digits is part of a number.
  const comma = text.includes(", ") ? /(?<!\d),|,(?!\d)/ : ",";
  const parts = text.split(text.includes(";") ? ";" : comma);
  return parts.map((part) => part.trim()).filter(Boolean);
}
