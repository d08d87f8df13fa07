// Putting words in order, lowest first: by arrows, by dragging, or by typing them in that order.

import { button, field, fill, h, textBox } from "../dom.js";

/**
 * A row of `levels`, which are reordered in place. `show()` redraws it after any other change.
 * Given `onremove`, each level has a button that takes it out.
 */
export function levelsEditor(levels, label, { onreorder, onremove }) {
  const list = h("ol.levels.line.slot", { "aria-label": label });
  let dragged = null;

  function show() {
    const turn = button(".quiet", "Reverse", reverse, { name: "reverse" });
    const row = [
      h("li.row.aside", "lowest"),
      levels.map(levelView),
      h("li.row.aside", "highest", turn),
    ];
    fill(list, levels.length > (onremove ? 0 : 1) && row);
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
    const arrows = list.querySelectorAll(".level")[to].querySelectorAll(".arrow:enabled");
    arrows[to > from ? arrows.length - 1 : 0].focus();
  }

  function levelView(level, place) {
    const arrow = (sign, word, to) =>
      button(".quiet.arrow", sign, () => move(place, to), {
        "aria-label": `Move ${level} ${word}`,
        disabled: !(to in levels),
      });
    const dragging = {
      draggable: "true",
      ondragstart: () => (dragged = place),
      ondragend: () => (dragged = null),
      ondragover: (event) => dragged !== null && event.preventDefault(),
      ondrop(event) {
        if (dragged === null) return;
        event.preventDefault();
        move(dragged, place);
        dragged = null;
      },
    };
    const [lower, higher] = [arrow("←", "lower", place - 1), arrow("→", "higher", place + 1)];
    const out =
      onremove &&
      button(".quiet.out", "×", () => onremove(level), {
        "aria-label": `Take ${level} out of the order`,
        title: "Take out of the order",
      });
    return h("li.row", h("div.level.row", dragging, lower, h("span", level), higher, out));
  }

  show();
  return Object.assign(list, { show });
}

/**
 * A box to type `words` into, above the row of what was understood. The two always agree.
 * `onchange` hears of the user's changes, and `show()` redraws both after any other.
 */
export function typedLevels(words, { label, prompt, placeholder, onchange = () => {} }) {
  const write = () => (box.value = words.join(words.some((w) => w.includes(",")) ? "; " : ", "));
  const row = levelsEditor(words, label, { onreorder: () => onchange(write()) });
  function typed(text) {
    words.splice(0, words.length, ...split(text));
    row.show();
    onchange();
  }
  const box = textBox("", typed, { placeholder });
  write();
  const show = () => row.show(write());
  return Object.assign(h("div.stack.snug", field(prompt, box), row), { show, box });
}

/** Where commas with a space part the list, "1,000" is one number, and so is each of "0,5, 1,5". */
function split(text) {
  const parts = text.split(", ");
  const commas = parts.map((part) => part.match(/\d,(?=\d)/g)?.length ?? 0);
  const decimals = Math.max(...commas) === 1 && commas.filter(Boolean).length > 1;
  let mark = decimals ? /(?<!\d),|,(?!\d)/ : /(?<!\d),|,(?!\d{3}(?!\d))/;
  if (parts.length === 1) mark = ",";
  if (text.includes(";")) mark = ";";
  return text
    .split(mark)
    .map((part) => part.trim())
    .filter(Boolean);
}
