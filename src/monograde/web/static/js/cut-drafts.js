// The cuts in a set-up form. A draft's `order` is "up" or "down" if its answers are numbers, and
// each grade but the lowest then has the `cut` at which it begins, as it was typed.

/** Fill a draft, which has its grades already, from a spec's `number`. */
export function takeCuts(draft, number) {
  draft.order = number?.order ?? null;
  number?.cuts.forEach((cut, at) => (draft.grades[at + 1].cut = String(cut)));
}

/** The spec's `number`, for these of the draft's grades. Throws what it still lacks. */
export function cutsOf({ order }, grades) {
  if (!order) return null;
  const lacking = grades.slice(1).find(({ cut }) => !cut?.trim());
  if (lacking) throw new Error(`In step 2, say at which number “${lacking.name}” begins.`);
  return { order, cuts: grades.slice(1).map(({ cut }) => cut) };
}

/** Whether a column, going by its profile, may hold numbers that were given as answers. */
export const holdsNumbers = ({ order }, found) => Boolean(order) && found?.kind === "number";
