// What a rule or a reason would do, shown before it is saved.

import { h } from "../dom.js";
import { count, number } from "../words.js";
import { claimView } from "./clash.js";

export function reachOf({ covers, settled, rows }, { unit }) {
  if (covers === 0) return `No ${unit} of this table meets it, but it would hold for new cases.`;
  const covered = covers === rows ? `every ${unit} of the table` : count(covers, unit);
  return `It covers ${covered}, and would newly settle ${number(settled)}.`;
}

/** The `most` worst of the answers that it goes against. */
export function contradictionsView(project, { clashes, contradicts }, most = 5) {
  if (clashes === 0) return null;
  const shown = contradicts.slice(0, most);
  const kept = ` ${clashes === 1 ? "It would be kept, as a clash." : "They would be kept, as clashes."}`;
  return h(
    "div.notice.warn",
    h("p", h("strong", `It contradicts ${count(clashes, "answer")}.`), kept),
    h(
      "ul.stack.tight",
      shown.map((claim) => h("li.line", claimView(project, claim))),
      clashes > shown.length && h("li.soft", `and ${number(clashes - shown.length)} more`),
    ),
  );
}
