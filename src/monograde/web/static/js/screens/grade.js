// Grade: one case at a time. Its view "review" asks answered cases again, likeliest slip first,
// and its view "validate" asks random ones, to measure how often the grades are right.

import { button, fill, h } from "../dom.js";
import { isCommand, pressShortcut, tool } from "../keys.js";
import { grader, peeks } from "../memory.js";
import { action, failure, panel } from "../notices.js";
import { AnswerBar } from "../parts/answer-bar.js";
import { caseName, caseView } from "../parts/case.js";
import { boundsView } from "../parts/explanation.js";
import { newsView, savedNews, undoStep } from "../parts/news.js";
import { adviceView, suggestionView, suspectsView } from "../parts/outlook.js";
import { mosaic, progressBar } from "../parts/progress.js";
import { signatureView } from "../parts/signature.js";
import { undoing } from "../parts/steps.js";
import { partName, partProgress, scopeView } from "../parts/tree.js";
import { goalOf } from "../parts/validation.js";
import { clashCount, count, listed } from "../words.js";

const UNDO_PAUSE_MS = 350; // a double press must not take back two answers

export async function gradeScreen(project, { view, signal }) {
  const [review, validate] = [view === "review", /^validate\b/.test(view)];
  const part = project.chosen;
  const nextTurn = () => project.get("next", { review, validate, part, by: grader.get() });
  let state = await nextTurn();
  const goal = validate ? goalOf(view, state.round) : null;
  let bar = null;
  let working = false;

  const stage = h("section.card.stage", { "aria-label": "Question" });
  const problem = h("div.slot");
  const warnings = h("div.slot.stack");
  const pointer = h("p.slot.pointer"); // to the warnings, where they lie below the case
  const opening = state.progress.answered
    ? { headline: "Every answer so far is saved.", detail: "You can leave and carry on later." }
    : {
        headline: project.number ? "Type its number, and press Enter." : "Choose a grade, or press its key.",
        detail: "Each answer can settle other rows too.",
      };
  const said = newsView(project, advance, { opening });
  const tiles = mosaic(project.grades);
  const progress = h("div.stack");
  const [scope, partBar] = [h("div.slot.stack.tight"), h("div.slot.stack.tight")];
  // The advice needs the model, so it is asked for on its own and the question never waits for it.
  const advice = panel("div.stack.tight.divided", async () => {
    const status = await project.get("status");
    const suggestions = status.suggested_formulas.map((one) => suggestionView(project, one));
    fill(warnings, suspectsView(project, status.column_evidence), suggestions);
    const doubted = listed(status.column_evidence.map(({ column }) => `“${column}”`));
    const visit = () => warnings.querySelector("button, a").focus();
    const hint = doubted ? `Your answers cast doubt on ${doubted}.` : suggestions.length > 0 && "Your answers suggest a formula.";
    fill(pointer, hint && button(".link", hint, visit));
    fill(partBar, part && (await partProgress(project, part, status)));
    const onward = status.advice.stop && state.question && !review && !validate;
    const results = h("a.button", { href: project.link("finish") }, "Get the results");
    return [adviceView(status), onward && h("p.onward", results)];
  });
  const signature = signatureView(project, (news) => (news ? advance(news) : renameUndo()));
  const undoTool = tool("Undo", "U", undo);
  undoTool.classList.add("last");

  function show() {
    bar = null;
    showUndo(state.last_step);
    const asking = state.question && !(validate && state.round.given >= goal);
    fill(stage, asking ? questionView(state.question) : h("div.empty.done", endView(), undoTool));
    if (project.parts.length > 0 && !validate)
      fill(scope, scopeView(project, project.ofCase(state.question?.id).part));
    tiles.show(state.tiles, state.progress.rows);
    const { clashes } = state.progress;
    const resolve = h("a", { href: project.link("resolve") }, `${clashCount(clashes)} to resolve`);
    fill(progress, progressBar(state.progress), clashes > 0 && h("p", resolve));
  }

  function showUndo(step) {
    state.last_step = step;
    undoTool.disabled = !step;
    undoTool.title = step ? undoing(project, step) : "";
  }

  /** Under another name, Undo means another step. The case on show stays as it is. */
  async function renameUndo() {
    showUndo((await nextTurn().catch(() => state)).last_step);
  }

  function questionView(question) {
    const own = project.ofCase(question.id);
    peeks.asking(project, question.id);
    const bounds = h("div.slot.divided");
    const peek = tool("Bounds", "B", () => toggleBounds(peek, bounds, question.id), {
      "aria-expanded": "false",
    });
    const tools = [tool("Skip", "S", () => bar.skip()), !validate && peek, undoTool];
    const onSaved = (saved) => advance(saved && savedNews(project, saved));
    bar = new AnswerBar(own, question, { tools, goal, onSaved });
    const place = validate && `Validation: ${state.round.given + 1} of ${goal}`;
    const badge = review ? "A second look, without your first answer" : place;
    const kind = own.part === "final" ? "final grade" : `grade for “${own.part}”`;
    const asked = project.number ? "What is its number?" : `Which ${own.part ? kind : "grade"} does it deserve?`;
    const lead = badge ? h("span.badge", badge) : h(own.part ? "span.soft" : "span.soft.usual", asked);
    return h(
      "div.flow.case",
      h("div.line.spread", h("h1", { tabindex: -1 }, caseName(question.id)), lead),
      caseView(own, question),
      bar.element,
      bounds,
    );
  }

  function toggleBounds(peek, bounds, id) {
    const open = peek.ariaExpanded === "false";
    peek.ariaExpanded = String(open);
    if (open) peeks.add(project, id);
    const own = project.ofCase(id);
    const draw = async () => boundsView(own, await project.get("explanation", { id }));
    const view = open && panel("div", draw);
    fill(bounds, view);
    if (open) view.drawn.then(() => bounds.scrollIntoView({ block: "nearest" }));
  }

  function endView() {
    const { rows, answered, estimated, clashes } = state.progress;
    const step = (name, label, style = "") =>
      h(`a.button.${style}`, { href: project.link(name) }, label);
    const ending = (title, text, ...steps) => [
      h("img", { src: "icon.svg", alt: "", width: 48, height: 48 }),
      h("h1", { tabindex: -1 }, title),
      text && h("p", text),
      h("div.line", steps),
    ];
    const back = step("grade", "Back to grading");
    if (validate) {
      const result = step("finish/accuracy", "See the result", "primary");
      return ending("The validation is over", "Its answers count like any others.", result, back);
    }
    const results = step("finish", "Get the results", clashes ? "" : "primary");
    const onward = [clashes > 0 && step("resolve", "Resolve the clashes", "primary"), results];
    if (review) return ending("Nothing left to look at again", null, onward, back);

    const open = `${count(estimated, "row")} could not be settled`;
    let [title, text] = [
      "Nothing left to ask",
      project.parts.length > 0
        ? "The parts’ tables are settled."
        : `${count(answered, "row")} answered, and all ${count(rows, "row")} graded.`,
    ];
    if (estimated)
      text = `${open}, because of skips, ranges or blanks. The best estimate stands in.`;
    if (clashes) [title, text] = ["Not done yet", state.clash_message];
    let ways = [onward, !clashes && step("see", "See the map")];
    if (part) {
      [title, text] = [`Nothing left to ask for ${partName(part)}`, state.clash_message];
      ways = [step("grade", "Go on with the other parts", "primary"), step("parts", "See the parts")];
    }
    const offer = `A slip of the finger often causes no clash. ${count(state.to_review ?? 0, "answer")} could use a second look.`;
    return [
      ending(title, text, ways),
      state.to_review > 0 &&
        h("p.small", offer, " ", h("a", { href: project.link("grade/review", part) }, "Review them")),
      state.skipped > 0 &&
        button(".link", `Ask the ${count(state.skipped, "skipped case")} again`, askSkipped),
    ];
  }

  const askSkipped = action(problem, "Nothing was changed.", async () => {
    await project.post("unskips", { by: grader.get() });
    await advance({ headline: "The skipped cases are back.", detail: "Undo skips them again." });
  });

  async function undo() {
    if (working || bar?.saving) return;
    working = true;
    try {
      await advance(await undoStep(project, state.last_step.entry, { last: true }));
    } catch (error) {
      if (error.status === 409) await advance();
      fill(problem, failure("Nothing was undone.", error));
      problem.scrollIntoView({ block: "nearest" });
    }
    setTimeout(() => (working = false), UNDO_PAUSE_MS);
  }

  /** Say what just happened, and bring on the next question. */
  async function advance(news) {
    if (signal.aborted) return;
    if (news) said.show(news);
    stage.ariaBusy = "true";
    try {
      state = await nextTurn();
      if (signal.aborted) return;
      fill(problem);
      // Whoever is typing keeps the focus: otherwise their next digit would grade the new case.
      const [earlier, focused] = [bar, document.activeElement];
      show();
      if (bar && focused === earlier?.note) bar.takeNoteFrom(earlier);
      else if (!focused.matches("aside input"))
        stage.querySelector("h1").focus({ preventScroll: true });
      scrollTo(0, 0);
      advice.refresh();
      signature.refresh();
    } catch (error) {
      fill(
        problem,
        failure("The next case could not be fetched.", error, () => advance()),
      );
    }
    stage.ariaBusy = "false";
  }

  // Warnings arrive late. Beside the case they are in sight, and move no button under the pointer.
  const side = [warnings, scope, partBar, tiles, progress, advice, signature];
  const screen = h(
    "div.grading",
    h("div.card.latest", said, pointer),
    h("div.stack.asking", problem, stage),
    h("aside.card.stack", { "aria-label": "Progress" }, side),
  );
  function onKey(event) {
    if (isCommand(event, screen) && !bar?.type(event)) pressShortcut(event, screen);
  }
  addEventListener("keydown", onKey, { signal });
  show();
  return screen;
}
