// Grade: one case at a time. Its view "review" asks answered cases again, likeliest slip first.

import { button, field, fill, h } from "../dom.js";
import { grader, peeks } from "../memory.js";
import { action, failure, panel } from "../notices.js";
import { AnswerBar, pressShortcut, tool } from "../parts/answer-bar.js";
import { caseView } from "../parts/case.js";
import { boundsView } from "../parts/explanation.js";
import { adviceView, suspectsView } from "../parts/outlook.js";
import { mosaic, outcome, outcomeView, progressBar, undoOutcome } from "../parts/progress.js";
import { redraw } from "../project.js";
import { count } from "../words.js";

const UNDO_PAUSE_MS = 350; // a double press must not take back two answers

export async function gradeScreen(project, { view, signal }) {
  const review = view === "review";
  let state = await project.get("next", { review });
  let bar = null;
  let working = false;

  const stage = h("section.card", { "aria-label": "Question" });
  const problem = h("div.slot");
  const warnings = h("div.slot.stack");
  const said = h("div.outcome", { role: "status" });
  const tiles = mosaic(project.grades);
  const progress = h("div.stack");
  // The advice needs the model, so it is asked for on its own and the question never waits for it.
  const advice = panel("div.stack.tight.divided", async () => {
    const outlook = await project.get("outlook");
    fill(warnings, suspectsView(project, outlook.suspects));
    return adviceView(outlook);
  });

  function show() {
    bar = null;
    fill(stage, state.question ? questionView(state.question) : doneView());
    tiles.show(state.tiles, state.progress.rows);
    const { clashes } = state.progress;
    const resolve = h(
      "a",
      { href: project.link("resolve") },
      `${count(clashes, "clash", "clashes")} to resolve`,
    );
    fill(progress, progressBar(state.progress), clashes > 0 && h("p", resolve));
  }

  function questionView(question) {
    peeks.asking(project, question.id);
    const bounds = h("div.slot.divided");
    const peek = tool("Bounds", "B", () => toggleBounds(peek, bounds, question.id), {
      "aria-expanded": "false",
    });
    const tools = [tool("Skip", "S", () => bar.skip()), peek, undoTool()];
    bar = new AnswerBar(project, question, {
      tools,
      onSaved: (saved) => advance(saved && outcome(project, saved)),
    });
    const title = h("h1", { tabindex: -1 }, `Case ${question.id}`);
    const lead = review
      ? h("span.badge", "A second look, without your first answer")
      : h("span.soft", "Which grade does it deserve?");
    return h(
      "div.stack.case",
      h("div.line.spread", title, lead),
      caseView(project, question),
      bar.element,
      bounds,
    );
  }

  function toggleBounds(peek, bounds, id) {
    const open = peek.ariaExpanded === "false";
    peek.ariaExpanded = String(open);
    if (open) peeks.add(project, id);
    const draw = async () => boundsView(project, await project.get("explanation", { id }));
    const view = open && panel("div", draw);
    fill(bounds, view);
    if (open) view.drawn.then(() => bounds.scrollIntoView({ block: "nearest" }));
  }

  function doneView() {
    const { rows, answered, estimated, clashes } = state.progress;
    const text = estimated
      ? `${count(estimated, "row")} could not be settled, because of skips, ranges or clashes. The best estimate stands in.`
      : `${count(answered, "row")} answered, and all ${count(rows, "row")} graded.`;
    const step = (name, label, primary) =>
      h(`a.button.${primary ? "primary" : ""}`, { href: project.link(name) }, label);
    const onward = [
      clashes > 0 && step("resolve", "Resolve the clashes", true),
      step("finish", "Get the results", !clashes),
    ];
    const offer = `A slip of the finger often causes no clash. ${count(state.to_review ?? 0, "answer")} could use a second look.`;
    const other = review ? step("grade", "Back to grading") : step("see", "See the map");
    return h(
      "div.empty.done",
      h("img", { src: "icon.svg", alt: "", width: 48, height: 48 }),
      h("h1", { tabindex: -1 }, review ? "Nothing left to look at again" : "Nothing left to ask"),
      !review && h("p", text),
      h("div.line", onward, other),
      state.to_review > 0 &&
        h("p.small", offer, " ", h("a", { href: project.link("grade/review") }, "Review them")),
      !review &&
        state.skipped > 0 &&
        button(".link", `Ask the ${count(state.skipped, "skipped case")} again`, askSkipped),
      undoTool(),
    );
  }

  const askSkipped = action(problem, "Nothing was changed.", async () => {
    await project.post("unskips", {});
    await advance();
  });

  function undoTool() {
    const control = tool("Undo", "U", undo, { disabled: !state.undoable });
    control.classList.add("last");
    return control;
  }

  async function undo() {
    if (working || bar?.saving) return;
    working = true;
    try {
      const result = await project.post("undos", { seen: state.revision });
      if (result.undone.kind === "update") return redraw();
      await advance(undoOutcome(result));
    } catch (error) {
      if (error.status === 409) await advance();
      fill(problem, failure("Nothing was undone.", error));
    }
    setTimeout(() => (working = false), UNDO_PAUSE_MS);
  }

  /** Say what just happened, and bring on the next question. */
  async function advance(news) {
    if (news) fill(said, outcomeView(news));
    stage.ariaBusy = "true";
    try {
      state = await project.get("next", { review });
      if (signal.aborted) return;
      fill(problem);
      // Whoever is typing keeps the focus: otherwise their next digit would grade the new case.
      const [earlier, typing] = [bar, document.activeElement];
      show();
      if (bar && typing === earlier?.note) bar.takeNoteFrom(earlier);
      else if (typing !== name) stage.querySelector("h1").focus({ preventScroll: true });
      if (stage.getBoundingClientRect().top < 0) scrollTo(0, 0);
      advice.refresh();
    } catch (error) {
      fill(
        problem,
        failure("The next case could not be fetched.", error, () => advance()),
      );
    }
    stage.ariaBusy = "false";
  }

  addEventListener("keydown", (event) => pressShortcut(event, stage), { signal });
  const opening = state.progress.answered
    ? ["Every answer so far is saved.", "You can stop at any time."]
    : ["Press a digit to grade.", "Each answer can settle other rows too."];
  fill(said, outcomeView(opening));
  show();

  const name = h("input", {
    value: grader.get(),
    autocomplete: "name",
    oninput: () => grader.set(name.value),
  });
  const signature = h(
    "details.small",
    { open: Boolean(grader.get()) },
    h("summary.soft", "Grading with others?"),
    field("Your name, saved with each answer", name),
  );
  // Warnings arrive late. Beside the case they are in sight, and move no button under the pointer.
  const side = [said, warnings, tiles, progress, advice, signature];
  return h(
    "div.grading",
    h("div.stack", problem, stage),
    h("aside.card.stack", { "aria-label": "Progress" }, side),
  );
}
