// How a new file differs from the project's table. It shows nothing unless it does.

import { h } from "../dom.js";

export function driftView({ columns, message }) {
  if (columns.length === 0 && !message) return null;
  const index =
    "A stability index over 0.1 is usually taken as a shift, and over 0.25 as a large one.";
  return h(
    "section.notice.warn",
    { "aria-label": "Drift" },
    h("p", h("strong", "These rows differ from the project’s table.")),
    columns.length > 0 &&
      h(
        "ul.stack.tight",
        columns.map((shift) => h("li", `${shift.message}.`)),
      ),
    message && h("p", message),
    h(
      "p.small",
      columns.length > 0 && `${index} `,
      "Check a few of these grades before you rely on them.",
    ),
  );
}
