// What a change to a started grid's factor means for the answers so far.

import { field, fill, h, select } from "../dom.js";
import { among, declaredLevels, same, titleOf } from "../drafts.js";

const freshLevels = (factor) => declaredLevels(factor).filter((one) => !among(factor.had, one));

/**
 * [level, its new name or null] for each level that the factor has lost. Unless the user has said
 * otherwise, a new word in a lost level's place is taken for its new name.
 */
function lostLevels(factor) {
  const [levels, fresh] = [declaredLevels(factor), freshLevels(factor)];
  const lost = factor.had.filter((level) => !levels.includes(level));
  const gone = lost.filter((level) => !among(levels, level));
  return lost.map((level) => {
    const said = factor.respelt.find(([was, now]) => was === level && (!now || fresh.includes(now)));
    const inPlace =
      gone.length === fresh.length ? fresh[gone.indexOf(level)] : levels[factor.had.indexOf(level)];
    const guess = fresh.includes(inPlace) ? inPlace : null;
    return [level, levels.find((one) => same(one, level)) ?? (said ? said[1] : guess)];
  });
}

const assumedLevel = (factor) =>
  declaredLevels(factor).includes(factor.assumed) ? factor.assumed : null;

/** The `levels` that are renamed, and those to `assume`, as the server takes them. */
export function factorChanges(factors) {
  const renamed = (factor) => [factor.was, lostLevels(factor).filter(([, now]) => now)];
  const assumed = (factor) => [titleOf(factor), assumedLevel(factor)];
  return {
    levels: factors.map(renamed).filter(([, names]) => names.length > 0),
    assume: factors.map(assumed).filter(([, level]) => level),
  };
}

/** A menu for each such question. `show()` redraws them after the levels have changed. */
export function factorChangesView(factor) {
  const element = h("div.slot.line");

  function lostView([level, now]) {
    const names = freshLevels(factor).map((name) => [name, `It is now called ${name}`]);
    const menu = select([...names, [null, "It is removed"]], now, (name) =>
      factor.respelt.unshift([level, name]),
    );
    return !among(declaredLevels(factor), level) && field(`What became of “${level}”?`, menu);
  }

  function assumedView() {
    const levels = declaredLevels(factor);
    const options = [[null, "Not known: they then settle no case"], ...levels];
    const menu = select(options, assumedLevel(factor), (level) => (factor.assumed = level));
    return levels.length > 1 && field("Which level were the answers so far given for?", menu);
  }

  element.show = () => fill(element, factor.was ? lostLevels(factor).map(lostView) : assumedView());
  return element.show();
}
