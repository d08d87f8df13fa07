// Where a scorecard is edited, compared with another, downloaded and signed.

import { button, field, fill, h, heading } from "../dom.js";
import { action, panel } from "../notices.js";
import { Upload, catchDrops, fileButton } from "../uploads.js";
import { cardEditor } from "./card-editor.js";
import { agreementView, comparisonView, gist, shortAgreement } from "./card-effect.js";
import { openSigning } from "./card-signing.js";
import { downloadsView } from "./downloads.js";

const WITH_REASONS = {
  title: "The scorecard with reasons",
  text: "SQL that also gives the total, each column’s points and the reasons for the grade.",
  files: {
    "scorecard-sqlite-reasons.sql": "SQLite",
    "scorecard-duckdb-reasons.sql": "DuckDB",
    "scorecard-postgres-reasons.sql": "PostgreSQL",
  },
};

/**
 * `current` is the project's card, and `memory` keeps the draft, whose `sections` are edited.
 * `opening` is a remark on that draft.
 * `leave({ done, signing })` closes the bench: `done` if the draft has nothing that would be lost.
 */
export function cardBench(project, { current, offers, memory, forms, opening, signal, leave }) {
  const own = { name: current.signed ? "the signed card" : "the fitted card", json: current.json };
  let { sections, before } = memory.get();
  let other = own; // the card with which the draft is compared
  let effect = null; // of the draft as it now is
  let typing = null; // the box last typed in, whose keystrokes are one step to undo
  const past = before ? [before] : [];

  const pair = () => ({ sections, against: other.json });
  const editor = cardEditor(offers, changed);
  const summary = h("p.small", { role: "status" });
  const shares = h("p.small.soft.slot.shares");
  const toFault = button("", "Go to the fault", editor.goToFault, { hidden: true });
  const undo = button(".quiet", "Undo", stepBack, { "aria-disabled": String(!before) });
  const sign = button(".primary", "Sign…", signDraft, { "aria-disabled": "true" });

  function changed(box) {
    if (!box || box !== typing) past.push(memory.get().sections);
    typing = box;
    measure();
  }

  function measure() {
    memory.set({ sections, open: true });
    undo.ariaDisabled = past.length === 0;
    effect = null;
    sign.ariaDisabled = true;
    figures.refresh();
  }

  function stepBack() {
    if (past.length === 0) return;
    editor.draw((sections = past.pop()));
    typing = null;
    measure();
  }

  function replace(draft) {
    editor.draw((sections = draft.sections));
    changed();
  }

  const figures = panel("div.stack.snug", async () => {
    const sent = JSON.stringify(pair());
    let found;
    try {
      found = await project.post("scorecard/trials", pair());
    } catch (error) {
      fill(summary, `It was not measured. ${error.message}`);
      fill(shares);
      throw error;
    }
    if (sent !== JSON.stringify(pair())) return null;
    effect = found;
    const faulty = effect.faults.length > 0;
    editor.show(effect);
    fill(
      summary,
      gist(effect, other.name),
      faulty && h("span.unseen", ` ${effect.faults[0].message}`),
    );
    fill(shares, shortAgreement(effect));
    toFault.hidden = !faulty;
    sign.hidden = faulty;
    sign.ariaDisabled = false;
    if (faulty) return h("p.soft.small", "The card is measured once it has no fault.");
    return [
      agreementView(project, effect),
      h("h3.divided", `Compared with ${other.name}`),
      comparisonView(project, effect, other.name, pair),
    ];
  });

  function signDraft() {
    if (!effect) return;
    const replaces = current.signed?.card;
    openSigning(project, { sections, effect, replaces }, (signing) =>
      leave({ done: true, signing }),
    );
  }

  function fetchFile(file) {
    const [, dialect, reasons, suffix] = file.match(/^\w+(?:-(\w+))?(-reasons)?\.(\w+)$/);
    return project.postForFile("scorecard/files", {
      sections,
      suffix,
      dialect,
      reasons: !!reasons,
    });
  }

  function compareWith(card) {
    other = card ?? own;
    measure();
  }

  const close = () => leave({ done: current.name.includes(effect?.card) });
  editor.draw(sections);
  return h(
    "div.halves.card-bench",
    h(
      "section.card.flow",
      h(
        "div.line.spread",
        h("h2", { tabindex: -1 }, "Edit the scorecard"),
        button("", "Close the editor", close),
      ),
      h(
        "p.soft.small",
        "Change any box, and the card is measured again. The project changes only when you sign.",
      ),
      othersView(project, { own, signed: current.signed, opening, signal, replace, compareWith }),
      editor,
      h("div.card-bar.line", shares, summary, h("div.line", undo, toFault, sign)),
    ),
    h(
      "div.stack.loose.card-side",
      h("section.card.stack", { "aria-label": "What it does" }, heading("What it does"), figures),
      downloadsView(project, [...forms, WITH_REASONS], fetchFile),
    ),
  );
}

/** Other cards: one that is fitted or revised to `replace` the draft, or a file to compare with. */
function othersView(project, { own, signed, opening, signal, replace, compareWith }) {
  const problem = h("div.slot");
  const said = h("div.slot.stack.snug.small", { role: "status" }, opening && h("p", opening));
  const terms = h("input.points", { type: "number", min: 0, step: 1, placeholder: "any" });

  const load = (path, body, what) =>
    action(problem, "The card stays as it was.", async () => {
      const draft = await project.post(`scorecard/${path}`, body());
      const costs =
        "The accuracy that a card is expected to lose to the model, in percentage points:";
      replace(draft);
      fill(
        said,
        h(
          "p",
          draft.remark ?? `The editor now holds ${what}.`,
          " Undo brings back the card before.",
        ),
        path === "fits" &&
          draft.costs.length > 1 &&
          h("p.soft", `${costs} ${draft.costs.join("; ")}.`),
      );
    });
  const limit = () => ({ fresh: true, terms: terms.value === "" ? null : terms.valueAsNumber });
  const open = ({ name, json }) => load("drafts", () => ({ card: json }), name);

  async function onfile(file) {
    const upload = await Upload.of(file);
    const json = await upload.post("scorecard/uploads", {}, project.post);
    const card = { name: file.name, json };
    const back = () => compareWith(null, fill(said), element.querySelector("summary").focus());
    const edit = async (event) => {
      await open(card)(event);
      if (!problem.hasChildNodes()) compareWith(null);
    };
    compareWith(card);
    fill(
      said,
      h("p", `The card in the editor is now compared with ${card.name}.`),
      h(
        "div.line",
        button("", "Edit that file’s card", edit),
        button("", `Compare with ${own.name}`, back),
      ),
    );
  }

  const term =
    "A term is one step in a column’s points, or one condition of a rule that is not stated.";
  const element = h(
    "div.stack.snug",
    h(
      "details",
      h("summary", "Start from another card, or compare with a file"),
      h(
        "div.stack.snug",
        h(
          "form.line.ended",
          { onsubmit: load("fits", limit, "a newly fitted card") },
          field(project.parts.length > 0 ? "Most terms in each part" : "Most terms", terms),
          h("button", "Fit a new card"),
        ),
        h("p.soft.small", term),
        h(
          "div.line",
          !signed?.misfit && button("", `Start from ${own.name}`, open(own)),
          signed &&
            !signed.misfit &&
            button(
              "",
              "Revise the signed card",
              load("fits", () => ({ revise: true }), "the revised card"),
            ),
          fileButton("", "Compare with a JSON file", problem, onfile, { accept: ".json" }),
        ),
      ),
    ),
    said,
    problem,
  );
  catchDrops({ problem, signal, onfile });
  return element;
}
