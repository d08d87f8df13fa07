// The grader's name, and the offer to claim the answers that were given without one.

import { button, field, fill, h } from "../dom.js";
import { grader, kept } from "../memory.js";
import { action, notice, panel } from "../notices.js";
import { count } from "../words.js";

/** `changed(news)` is called once the name is typed, or answers are claimed. */
export function signatureView(project, changed) {
  const declined = kept(project, "declined", null); // the name that disowned the unnamed answers
  const problem = h("div.slot");
  const name = h("input", {
    value: grader.get(),
    autocomplete: "name",
    oninput() {
      grader.set(name.value);
      fill(summary, label());
      offer.refresh();
    },
    onchange: () => changed(null),
    onkeydown(event) {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      name.closest("dialog, main").querySelector("h1, h2").focus({ preventScroll: true });
    },
  });

  const claim = action(problem, "Nothing was claimed.", async () => {
    const { entry, answers } = await project.post("claims", { by: grader.get() });
    const detail = `${count(answers, "answer")} now ${answers === 1 ? "bears" : "bear"} the name ${grader.get()}.`;
    await offer.refresh();
    changed({ headline: "Claimed.", detail, entry });
  });

  function decline() {
    declined.set(grader.get());
    offer.refresh();
  }

  const offer = panel(
    "div.slot",
    async () => {
      if (!grader.get() || grader.get() === declined.get()) return null;
      const unnamed = await project.get("unnamed");
      if (unnamed === 0) return null;
      return notice(
        "",
        `${count(unnamed, "answer")} without a name.`,
        "If they are yours, claim them. Otherwise they count as another grader’s.",
        button("", "They are mine", claim),
        button(".quiet", "Not mine", decline),
      );
    },
    "",
  );
  const label = () => (grader.get() ? `Grading as ${grader.get()}` : "Grading with others?");
  const summary = h("summary.soft", label());
  const element = h(
    "div.stack.snug.small",
    h("details", summary, field("Your name, saved with each answer", name)),
    offer,
    problem,
  );
  element.refresh = offer.refresh;
  return element;
}
