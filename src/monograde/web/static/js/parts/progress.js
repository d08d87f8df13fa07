// How far the grading has come.

import { fill, h } from "../dom.js";
import { number } from "../words.js";

const SOURCES = ["answered", "implied", "estimated"];

export function sourcesBar(progress) {
  const share = (source) =>
    h(`span.source-${source}`, { "--share": (1000 * progress[source]) / progress.rows });
  return h(
    "div.bar",
    { "aria-hidden": "true" },
    SOURCES.filter((source) => progress[source]).map(share),
  );
}

export function progressBar(progress) {
  const key = (source) => h("span.small.soft", h(`i.source-${source}`), source);
  const figure = (source) => h("li", h("b", number(progress[source])), " ", key(source));
  return [
    sourcesBar(progress),
    h("ul.tally.line.spread", { "aria-label": "Rows" }, SOURCES.map(figure)),
    progress.sample &&
      h("p.small.soft", "These rows are a random sample, since the grid is too large to list."),
  ];
}

/**
 * A tile for each row, or for an even sample of them, from the lowest cases to the highest.
 * The tiles name no case, so they give no spot check away. `show(tiles)` updates them.
 */
export function mosaic(grades) {
  const grid = h("div.mosaic", { "aria-hidden": "true" });
  const caption = h("figcaption.small.soft.plain");
  let before = [];
  const element = h("figure.stack.tight", grid, caption);
  element.show = (tiles, rows) => {
    const across = Math.max(8, Math.ceil(Math.sqrt(tiles.length * 1.5)));
    grid.style.setProperty("--across", across);
    const tile = (now, index) => {
      if (!now) return h("i");
      const fresh = before.length > 0 && before[index]?.grade !== now.grade;
      return grades.tint(
        h(`i.${now.answered ? "answered" : ""}.${fresh ? "fresh" : ""}`),
        now.grade,
      );
    };
    fill(grid, tiles.map(tile));
    const unit = tiles.length < rows ? `A sample of ${tiles.length} rows` : "Every row";
    fill(caption, `${unit}, from low to high. Settled ones fill in; a dot marks an answer.`);
    before = tiles;
  };
  return element;
}
