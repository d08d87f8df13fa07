// What a change of a project's set-up would do to its answers, reasons and stated rules.

import { button, h } from "../dom.js";
import { notice } from "../notices.js";
import { count, number } from "../words.js";

const KINDS = { answer: "answer", reason: "reason", rule: "stated rule" };
const CAUSES = {
  changed: "The case's values have changed",
  left: "The case is not in the new table",
  "changed or left": "No row of the new table is equal to the case",
  grade: "The grade is gone, or the ends of a range have changed places",
  column: "A column that it names is gone, or ordered otherwise",
  contradiction: "It would contradict another rule",
};
const COUNTS = { rows: "Rows", answered: "Answered", implied: "Implied", clashes: "Clashes" };

export function nothingChanged() {
  return Object.assign(
    notice("", "Nothing is changed yet.", "The form is as the project has it."),
    { tabIndex: -1 },
  );
}

export function changesView(found, fileName, save) {
  const {
    kept,
    rules_kept: rules,
    set_aside: aside,
    returned,
    blank_rows: blank,
    before,
    after,
  } = found;
  const changes = [fileName && `Brought in ${fileName}`, ...found.changes].filter(Boolean);
  const staying = [count(kept, "answer"), rules > 0 && count(rules, "stated rule")].filter(Boolean);
  const line = ([key, label]) =>
    h(
      "tr",
      h("th", { scope: "row" }, label),
      h("td", number(before[key])),
      h("td", before[key] === after[key] ? number(after[key]) : h("strong", number(after[key]))),
    );
  const head = h(
    "tr",
    h("td"),
    h("th", { scope: "col" }, "Now"),
    h("th", { scope: "col" }, "Then"),
  );
  return h(
    "section.card.stack.foreseen",
    { tabindex: -1, "aria-label": "What would change" },
    h("h2", "What would change"),
    h(
      "div.halves",
      h(
        "div.stack.snug",
        h(
          "ul.changed",
          changes.map((change) => h("li", change)),
        ),
        h("p", h("strong", `${staying.join(" and ")} would stay in force.`)),
        returned > 0 && h("p", `${count(returned, "step")} set aside earlier would count again.`),
        blank > 0 &&
          h("p.small.soft", `${count(blank, "row")} with a blank would be compared with no other.`),
      ),
      h("table", h("thead", head), h("tbody", Object.entries(COUNTS).map(line))),
    ),
    aside.map(asideView),
    after.clashes > before.clashes &&
      notice(
        "warn",
        "More answers would clash.",
        "Check the directions and the order of the grades.",
      ),
    h(
      "div.line",
      button(".primary", "Save the change", save),
      h("span.small.soft", "Nothing is deleted, and Undo takes it back."),
    ),
  );
}

function asideView({ kind, flag, count: total, examples }) {
  const more = total > examples.length ? `, and ${number(total - examples.length)} more` : "";
  return notice(
    "warn",
    `${count(total, KINDS[kind] ?? kind)} would be set aside.`,
    `${CAUSES[flag] ?? flag}: ${examples.join(", ")}${more}.`,
  );
}
