// The box in which a case is answered with a number, in a project that has cuts.

import { field, h } from "../dom.js";
import { kept } from "../memory.js";

/** The numbers that a grade stands for, as "30 to under 50". */
export function spanText({ order, cuts }, grade) {
  const [own, next] = [cuts[grade - 1], cuts[grade]];
  const [beyond, short] = order === "up" ? ["more", "under"] : ["less", "over"];
  if (next === undefined) return `${own} or ${beyond}`;
  if (own === undefined) return `${short} ${next}`;
  return order === "up" ? `${own} to under ${next}` : `over ${next} to ${own}`;
}

/**
 * `onsave` gets the text, and `onleave` is called once Escape has emptied the box. `begin(key)`
 * moves the focus into it if that key can begin a number, so that the press lands there.
 */
export function numberBox(project, id, { onsave, onleave }) {
  const unsent = kept(project, `number/${id}`, "");
  const box = h("input", {
    value: unsent.get(),
    autocomplete: "off",
    oninput: () => unsent.set(box.value),
    onkeydown(event) {
      if (event.key !== "Escape") return;
      event.preventDefault();
      box.value = "";
      unsent.forget();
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
  return Object.assign(h("form.number-box", { onsubmit }, controls), { begin, forget: unsent.forget });
}
