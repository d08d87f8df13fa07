// Keys: which digits choose each grade, and letters that press buttons.

import { button, h } from "./dom.js";

const BARE_NUMBER = /^[-+]?\d+(\.\d+)?$/;

/**
 * What is typed to choose each grade. Digits never choose one grade while they name another: with
 * "P3", "P2", "P1" or "0", "5", "10", the key is the number in the name.
 */
export function keysFor(names) {
  const plain = names.map((name) => name.replace("−", "-"));
  const bare = plain.map((name) => (BARE_NUMBER.test(name) ? name.replace("+", "") : null));
  const numbers = plain.map((name, grade) => bare[grade] ?? name.match(/^\D*(\d{1,2})\D*$/)?.[1]);
  if (numbers.every(Boolean) && new Set(numbers).size === names.length) return numbers;
  if (names.length === 10 && !bare.some(Boolean)) return [..."1234567890"];
  const own = bare.map((key, grade) => (bare.indexOf(key) === grade ? key : null));
  const free = Array.from(names.keys(), (grade) => String(grade + 1));
  const spare = free.filter((key) => !own.includes(key));
  return own.map((key) => key ?? spare.shift());
}

/** Whether a key is also the start of another, as 1 is of 12, so that Enter has to end it. */
export const needsEnter = (key, keys) =>
  keys.some((other) => other !== key && other.startsWith(key));

/** A button that a letter also presses. */
export function tool(label, key, onclick, attributes = {}) {
  const cap = h("kbd", { "aria-hidden": "true" }, key);
  return button(".quiet", [cap, label], onclick, { "aria-keyshortcuts": key, ...attributes });
}

/** Whether a press is a command to `scope`: not held, not typed in a field, not under a dialog. */
export function isCommand(event, scope) {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  const covered = document.querySelector("dialog[open]") !== scope.closest("dialog");
  return !(typing || covered || event.repeat || event.ctrlKey || event.metaKey || event.altKey);
}

/** Make a letter press the button in `scope` that it is the shortcut of. */
export function pressShortcut(event, scope) {
  if (!/^[a-z]$/i.test(event.key)) return;
  const target = scope.querySelector(`[aria-keyshortcuts="${event.key.toUpperCase()}"]`);
  if (!target) return;
  event.preventDefault();
  target.click();
}
