// What a change of a project's set-up would do to its answers, reasons and stated rules.

import { button, h, openDialog } from "../dom.js";
import { notice } from "../notices.js";
import { capital, count, number } from "../words.js";
import { regradedView } from "./cuts.js";

const KINDS = { answer: "answer", reason: "reason", rule: "stated rule" };
const COUNTS = { rows: "Rows", answered: "Answered", implied: "Implied", clashes: "Clashes" };

export function nothingChanged() {
  return Object.assign(
    notice("", "Nothing is changed yet.", "The form is as the project has it."),
    { tabIndex: -1 },
  );
}

export function changesView(found, fileName, save, hint) {
  const {
    kept,
    added,
    outlived,
    rules_kept: rules,
    flagged,
    returned,
    blank_rows: blank,
    before,
    progress: after,
  } = found;
  const changes = [fileName && `Brought in ${fileName}`, ...found.changes].filter(Boolean);
  const answers = count(kept + outlived, "answer");
  const staying = [answers, rules > 0 && count(rules, "stated rule")].filter(Boolean);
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
        found.regraded && regradedView(found.regraded),
        added > 0 && h("p", `${count(added, "grade")} in the table would be taken as answers.`),
        outlivedView(outlived),
        returned > 0 && h("p", `${count(returned, "step")} set aside earlier would count again.`),
        blank > 0 &&
          h("p.small.soft", `${count(blank, "row")} with a blank would be compared with no other.`),
      ),
      h("table", h("thead", head), h("tbody", Object.entries(COUNTS).map(line))),
    ),
    hint,
    flagged.map(asideView),
    found.whole_cases > 0 &&
      notice(
        "warn",
        `${count(found.whole_cases, "answer")} would only test the parts from now on.`,
        "An answer to a whole case settles no other row, since each part needs answers of its own.",
      ),
    found.card_lost &&
      notice(
        "warn",
        "Your unsigned edit of the scorecard would no longer fit.",
        `After this change, ${found.card_lost}. To keep the edit, first download it under Finish.`,
      ),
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

/** Resolves to whether an update is to be undone. It asks first, if entries rely on the update. */
export async function confirmUndo(project, entry) {
  const trial = await project.get("undo-trial", { entry });
  const lead = "The table and its columns would be as they were before it.";
  return !trial || confirmCost(trial, "Undo this change?", lead, "Undo the change");
}

/** Resolves to whether to go ahead. It asks only if the change's `trial` shows that it has a cost. */
export async function confirmCost({ outlived, flagged }, title, lead, goAhead) {
  if (!outlived && flagged.length === 0) return true;
  return new Promise((resolve) => {
    const choice = (style, label, value) => button(style, label, () => dialog.close(value));
    const dialog = openDialog(title, [
      h("p", lead),
      outlivedView(outlived),
      flagged.map(asideView),
      h("div.dock", h("div.line", choice(".primary", goAhead, "yes"), choice("", "Keep it", "no"))),
    ]);
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

const outlivedView = (answers) =>
  answers > 0 &&
  h(
    "p",
    `${count(answers, "answer")} would have no row in the table. `,
    "Such an answer still counts, by the values that its grader saw.",
  );

function asideView({ kind, cause, count: total, examples }) {
  const more = total > examples.length ? `; and ${number(total - examples.length)} more` : "";
  return notice(
    "warn",
    `${count(total, KINDS[kind])} would be set aside.`,
    `${capital(cause)}: ${examples.join("; ")}${more}.`,
  );
}
