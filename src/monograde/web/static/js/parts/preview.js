// The first and last rows of a file, and the ways in which it can be read otherwise.

import { button, field, h, scroller, select } from "../dom.js";
import { ALPHABETS } from "../uploads.js";
import { count } from "../words.js";

const HEADER_ROWS = Array.from({ length: 20 }, (_, row) => [row + 1, `In row ${row + 1}`]);
const READINGS = [
  ["header_row", "Column names", [[0, "There are none"], ...HEADER_ROWS]],
  [
    "decimal",
    "Numbers",
    [
      [".", "Decimal point: 1,234.5"],
      [",", "Decimal comma: 1.234,5"],
    ],
  ],
  [
    "date_format",
    "Dates",
    [
      ["%d/%m/%Y", "Day first: 31/12/2024"],
      ["%m/%d/%Y", "Month first: 12/31/2024"],
      ["%y/%m/%d", "Year first: 24/12/31"],
    ],
  ],
  [
    "duration_format",
    "Times such as 55:35",
    [
      ["h:mm", "Hours and minutes"],
      ["m:ss", "Minutes and seconds"],
    ],
  ],
  ["encoding", "Accented and other letters", Object.entries(ALPHABETS)],
];
const OTHERS = {
  names: "Column names from the spec",
  headings: "Some columns under other names",
  repeated: "One of two columns of one name",
};
const DATE_PARTS = {
  "%d": "31",
  "%m": "12",
  "%Y": "2024",
  "%y": "24",
  "%b": "Dec",
  "%B": "December",
};

function wordsFor(setting, value, options) {
  const example = () => `Dates like ${value.replace(/%./g, (part) => DATE_PARTS[part] ?? "00")}`;
  const listed = options.find(([option]) => option === value)?.[1];
  return listed ?? (setting === "date_format" ? example() : String(value));
}

/** `set(setting, value)` reads the file again; null takes a setting back. */
export function readingView({ file, savedSpec }, set) {
  const menus = READINGS.map(([setting, label, options]) => {
    const chosen = file[setting] ?? null;
    const unlisted = chosen !== null && !options.some(([option]) => option === chosen);
    const all = [[null, "Work it out"], ...options];
    if (unlisted) all.push([chosen, wordsFor(setting, chosen, options)]);
    return field(
      label,
      select(all, chosen, (value) => set(setting, value), { name: setting }),
    );
  });
  const others = Object.entries(OTHERS)
    .filter(([setting]) => setting in file)
    .map(([setting, words]) =>
      h(
        "p",
        `${words}. `,
        button(".link", "Work it out", () => set(setting, null)),
      ),
    );
  const given = others.length > 0 || READINGS.some(([setting]) => setting in file);
  const follows =
    given && savedSpec && `The file is read as set here, which ${savedSpec} filled in.`;
  return h(
    "details.small",
    { open: given },
    h("summary.soft", "Does it look wrong?"),
    h("div.stack.snug", follows && h("p", follows), h("div.readings", menus), others),
  );
}

/** Without `set`, the table is a project's own, and is not read again. */
export function previewView(
  { rows, columns, shown, sheet, sheets },
  draft,
  { set, leaveOut } = {},
) {
  const skipped = draft.file.skip_rows ?? [];
  const skip = (list) => set("skip_rows", list.length > 0 ? list : null);
  const rowView = ({ number, cells }, at) => [
    at > 0 &&
      number > shown[at - 1].number + 1 &&
      h("tr.gap", h("td", { colspan: cells.length + 1 }, "⋮")),
    h(
      "tr",
      set &&
        h(
          "td.leave",
          rows > 1 &&
            button(".quiet", "×", () => leaveOut(number), {
              "aria-label": `Leave out row ${number}`,
              title: "Leave out this row",
            }),
        ),
      cells.map((cell) => h("td", cell)),
    ),
  ];
  const names = columns.map(({ name }) => h("th", { scope: "col", title: name }, name));
  const table = h(
    "table.data.preview",
    h("thead", h("tr", set && h("td.leave"), names)),
    h("tbody", shown.map(rowView)),
  );
  const putBack = (label) =>
    h(
      "p.small.left-out.row",
      h("span.clipped", `Left out: ${label}`),
      button(".link", "Put back", () => skip(skipped.filter((other) => other !== label)), {
        "aria-label": `Put back ${label}`,
      }),
    );
  const sheetMenu = () => select(sheets, sheet, (name) => set("sheet", name), { name: "sheet" });
  const hint = " Check that they look right, and leave out a total or a note with ×.";
  return [
    h(
      "div.line.spread",
      h(
        "p",
        h("strong", `${count(rows, "row")}, ${count(columns.length, "column")}.`),
        set && h("span.soft", hint),
      ),
      set && sheets.length > 1
        ? h("div.beside", field("Sheet", sheetMenu()))
        : sheet && h("span.badge.clipped", `Sheet: ${sheet}`),
    ),
    scroller("Preview", table),
    set && skipped.map(putBack),
  ];
}
