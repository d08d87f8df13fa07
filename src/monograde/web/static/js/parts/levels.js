// Putting words in order, lowest first: by arrows, by dragging, or by typing them in that order.

import { button, field, fill, h } from "../dom.js";

/**
 * `levels` is changed in place. With `adding` (a label), words can be added and removed too.
 * `show()` on the result redraws it after a change from outside.
 */
export function levelsEditor(levels, { label, adding, placeholder, onchange = () => {} }) {
  const list = h("ol.levels.slot", { "aria-label": label });
  let dragged = null;

  function show() {
    const several = levels.length > 1;
    const turn = button(".quiet", "Reverse", reverse, { name: "reverse" });
    fill(
      list,
      several && h("li.aside", "lowest"),
      levels.map(levelView),
      several && h("li.aside", "highest", turn),
    );
    onchange();
  }

  function reverse() {
    levels.reverse();
    show();
    list.querySelector("[name=reverse]").focus();
  }

  function move(from, to) {
    levels.splice(to, 0, ...levels.splice(from, 1));
    show();
    const arrows = list.querySelectorAll(".level")[to].querySelectorAll(".arrow:enabled");
    arrows[to > from ? arrows.length - 1 : 0]?.focus();
  }

  function levelView(level, place) {
    const arrow = (sign, word, to) =>
      button(".quiet.arrow", sign, () => move(place, to), {
        "aria-label": `Move ${level} ${word}`,
        disabled: !(to in levels),
      });
    const remove = () => {
      levels.splice(place, 1);
      show();
      box.focus();
    };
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
    return h(
      "li",
      h(
        "div.level",
        dragging,
        arrow("←", "lower", place - 1),
        h("span", level),
        arrow("→", "higher", place + 1),
        adding && button(".quiet", "×", remove, { "aria-label": `Remove ${level}` }),
      ),
    );
  }

  function add() {
    const known = (word) => levels.some((level) => level.toLowerCase() === word.toLowerCase());
    // Where a space follows the commas of the list, one between two digits is part of a number.
    const comma = box.value.includes(", ") ? /(?<!\d),|,(?!\d)/ : ",";
    for (const word of box.value.split(comma).map((part) => part.trim())) {
      if (word && !known(word)) levels.push(word);
    }
    box.value = "";
    show();
  }

  const box = h("input", {
    placeholder,
    autocomplete: "off",
    onkeydown(event) {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      add();
    },
  });

  show();
  // Words still in the box count too: `finish()` takes them in before a form is read.
  return Object.assign(h("div.stack.snug", adding && field(adding, box), list), {
    show,
    finish: add,
  });
}
