// Numbers and times in words.

export const number = (value) => value.toLocaleString("en");

export const count = (value, one, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

export const clashCount = (clashes) => count(clashes, "clash", "clashes");

/** A share as a percentage that says 0% or 100% only when it is exactly so. */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return `${share < 1 ? Math.min(99, Math.round(100 * share)) : 100}%`;
}

export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** "a, b and c". */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** What follows an answer's grade if it was given as a number: "unsafe at 31.5". */
export const atNumber = ({ number: given }) => (given == null ? "" : ` at ${given}`);

export const interval = ({ low, high }, write = percent) => `${write(low)} to ${write(high)}`;

/** For a column of the kind "best" or "worst", given the one or two ends of its middle. */
export const bendText = (kind, [low, high]) =>
  `${capital(kind)} ${high === undefined ? `at ${low}` : `from ${low} to ${high}`}`;
