// Editing a scorecard's points and cut-offs. `section` is its draft, which is changed in place.

import { h, whole } from "../dom.js";
import { levelName, unlisted } from "./card-controls.js";

const DIRECTIONS = {
  up: "The points may only rise down the list.",
  down: "The points may only fall down the list.",
  best: "The points must be highest in the best range.",
  worst: "The points must be lowest in the worst range.",
  levels: "The points may only rise down the list.",
  chains: "A level that gives a higher grade may not get fewer points.",
};

/** `place(name, element)` marks where the faults of that name are shown. */
export function pointsEditor(section, { columns }, use, place) {
  const free = columns.filter(({ name }) => !section.points.some((own) => own.column === name));

  function add({ name, holds, levels, unlisted: others }) {
    const measured = holds !== "level";
    const listed = others ? others.slice(0, 1) : levels;
    const breaks = measured ? [{ text: holds === "truth" ? "TRUE" : "" }] : [];
    const points = measured ? ["0", "0"] : listed.map(() => "0");
    section.points.push({ column: name, levels: listed, breaks, points, blank: "" });
    return measured ? `Break 1 of ${name}` : `Points for ${name}: ${listed[0]}`;
  }

  function columnView(own, at) {
    const column = columns.find(({ name }) => name === own.column);
    const { name, formula, kind, blank } = column;
    const remove = () => (section.points.splice(at, 1), "Add this column");
    const blanks = column.unlisted ? "blank or unlisted" : "blank";
    const rows =
      column.holds === "level" ? levelRows(own, column, use) : bandRows(own, column, use);
    const addLevel = (level) => {
      own.levels = [...own.levels, level];
      own.points.push("0");
      return `Points for ${name}: ${level}`;
    };
    const view = h(
      "div.stack.snug",
      { role: "group", "aria-label": `The points of ${name}` },
      h(
        "div",
        h(
          "div.line.spread",
          h("div", h("b", name), formula && ` = ${formula}`),
          use.press(`Remove ${name}`, "Remove", remove, ".quiet.small"),
        ),
        h("p.soft.small", DIRECTIONS[kind]),
      ),
      h(
        "div.card-rows",
        row(null, h("span.soft.small.centred", "Points")),
        rows,
        blank &&
          row(whole(blanks), use.number(`Points for a blank in ${name}`, own, "blank", blank)),
      ),
      use.adder("value", unlisted(column, own.levels), addLevel, ` to ${name}`),
    );
    return h("li", place(`points/${at}`, view));
  }

  return h(
    "ul.list",
    section.points.map(columnView),
    free.length > 0 &&
      h(
        "li",
        use.adder(
          "column",
          free.map((one) => [one, one.name]),
          add,
        ),
      ),
  );
}

const row = (what, points, ...tools) =>
  h("div.subgrid", h("div.what.row", what), points, h("div.tools.row", tools));

function bandRows(own, column, use) {
  const { name, holds } = column;
  const lowest = { date: "earliest dates", truth: "FALSE" }[holds] ?? "lowest values";
  return own.points.map((_, band) => {
    const split = () => {
      own.breaks.splice(band, 0, { text: "" });
      own.points.splice(band, 0, own.points[band]);
      return `Break ${band + 1} of ${name}`;
    };
    const join = () => {
      own.breaks.splice(band - 1, 1);
      own.points.splice(band, 1);
      return `Points for ${name}: band ${band}`;
    };
    return row(
      band === 0
        ? whole(own.breaks.length > 0 ? lowest : "any value")
        : [whole("from"), use.limit(`Break ${band} of ${name}`, own.breaks[band - 1], column)],
      use.number(`Points for ${name}: band ${band + 1}`, own.points, band),
      use.press(`Add a break after band ${band + 1} of ${name}`, "+", split),
      band > 0 && use.press(`Remove break ${band} of ${name}`, "×", join),
    );
  });
}

function levelRows(own, column, use) {
  return own.levels.map((level, at) => {
    const remove = () => {
      own.levels = own.levels.toSpliced(at, 1);
      own.points.splice(at, 1);
      return `Points for a blank in ${column.name}`;
    };
    return row(
      h("span", levelName(level)),
      use.number(`Points for ${column.name}: ${levelName(level)}`, own.points, at),
      column.unlisted &&
        own.levels.length > 1 &&
        use.press(`Remove ${levelName(level)} from ${column.name}`, "×", remove),
    );
  });
}

export function cutoffsEditor(section, grades, use) {
  const [lowest, ...others] = grades.names;
  const cutoff = (grade, at) =>
    row(
      [grades.chip(grade), whole("from")],
      use.number(`Cut-off for ${grade}`, section.cutoffs, at, "never"),
    );
  return h(
    "div.stack.snug",
    h("div.card-rows", others.map(cutoff).reverse()),
    h("p", "Any other total gives ", grades.chip(lowest)),
  );
}
