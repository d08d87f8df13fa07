// The box in which a case is answered with a number, in a project that has cuts.

import { field, h, textBox } from "../dom.js";
import { unsent } from "../memory.js";

/** Where a grade begins, as "from 30". The lowest has what is left: "under 30". */
export function spanText({ order, cuts }, grade) {
  const [reached, short] = order === "up" ? ["from", "under"] : ["up to", "over"];
  return grade === 0 ? `${short} ${cuts[0]}` : `${reached} ${cuts[grade - 1]}`;
}

/**
 * `onsave` gets the text, and `onleave` is called once Escape has emptied the box. `begin(key)`
 * moves the focus into it if that key can begin a number, so that the press lands there.
 */
export function numberBox(project, shown, { onsave, onleave }) {
  const memory = unsent(project, shown, "number");
  const box = textBox(memory.get(), memory.set, {
    onkeydown(event) {
      if (event.key !== "Escape") return;
      event.preventDefault();
      box.value = "";
      memory.forget();
      onleave();
    },
  });
  function onsubmit(event) {
    event.preventDefault();
    if (box.value.trim()) onsave(box.value.trim());
    else box.focus();
  }
  function begin(key) {
    if (!/^[-.,\d]$/.test(key)) return;
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }
  const controls = [field("Its number", box), h("button.primary", "Save")];
  return Object.assign(h("form.number-box", { onsubmit }, controls), { begin, forget: memory.forget });
}
