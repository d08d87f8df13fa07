// The step of a set-up form in which columns are grouped into parts.

import { button, field, fill, h, select, textBox } from "../dom.js";
import { declaredLevels } from "../drafts.js";
import { notice } from "../notices.js";
import { candidates, emptyPart, inputsOf, takers } from "../part-drafts.js";
import { listed } from "../words.js";
import { gradeBoxes, setGrades } from "./grades-editor.js";
import { typedLevels } from "./levels.js";
import { keepingFocus, step } from "./spec-form.js";

const MANY_COLUMNS = 4; // with fewer, a new project is offered no parts
const OFFER = "Many columns to weigh at once? Group them into parts";

/** `ordered()` gives the columns that have a direction. `follow()` catches up with their changes. */
export function partsEditor(draft, ordered) {
  const element = h("div.slot");
  const opened = new Set(draft.parts.length <= 2 ? [...draft.parts, draft.final] : []);
  const widened = new Set(); // parts that are offered the inputs of other parts too
  let known = new Map();
  let drawn = null; // what the columns were then
  let updates = []; // each redraws a piece that shows another part

  const columns = () => [...ordered(), ...draft.formulas.map(([, formula]) => formula)];
  const state = () =>
    JSON.stringify([draft.known, columns().map((c) => [c.name, c.renamed, c.kind])]);

  function show() {
    [drawn, updates] = [state(), []];
    known = candidates(draft, columns());
    const wanted = known.size >= (draft.own ? 2 : MANY_COLUMNS);
    const offer = button(".link.small.plain", OFFER, add);
    keepingFocus(element, () => fill(element, draft.parts.length > 0 ? stepView() : wanted && offer));
    return element;
  }

  function update() {
    known = candidates(draft, columns());
    keepingFocus(element, () => updates.forEach((redraw) => redraw()));
  }

  /** An element whose content is drawn again whenever any part changes. */
  function live(selector, draw) {
    const piece = h(selector, draw());
    updates.push(() => fill(piece, draw()));
    return piece;
  }

  function add() {
    draft.parts.push(emptyPart());
    opened.add(draft.parts.at(-1));
    show()
      .querySelector(`[name="name/${draft.parts.at(-1).key}"]`)
      .focus();
  }

  function remove(part) {
    draft.parts = draft.parts.filter((other) => other !== part);
    for (const taker of takers(draft, part.key))
      taker.inputs = [...new Set(taker.inputs.flatMap((k) => (k === part.key ? part.inputs : k)))];
    if (draft.parts.length === 0) draft.final = emptyPart();
    [...show().querySelectorAll("button")].at(-1)?.focus();
  }

  const stepView = () =>
    step(
      3,
      "Which columns belong together?",
      "A part is a grade in between, such as “stability” from the years in a job and its kind. " +
        "Each question then shows the inputs of one part.",
      draft.known !== null &&
        notice(
          "warn",
          `The grades in “${draft.known}” will only test the parts.`,
          "They settle nothing, since each part needs answers of its own.",
        ),
      h("ul.list", [...draft.parts, draft.final].map(partView)),
      h("div", button("", "Add a part", add)),
    );

  function partView(part, at) {
    const final = part === draft.final;
    const title = () => (final ? "The final grade" : known.get(part.key).name);
    const from = () => listed(inputsOf(draft, part, known).map((key) => known.get(key).name));
    const summary = live("summary", () => [
      h("strong", title()),
      h("span.soft.small", from() && ` from ${from()}`),
    ]);
    // The controls are drawn only once wanted: a large model has thousands.
    const body = h("div.stack.snug.part-body", { role: "group" });
    body.ariaLabel = final ? "The final grade" : `Part ${at + 1}`;
    const draw = () => body.hasChildNodes() || fill(body, final ? inputsView(part) : ownView(part));
    const ontoggle = ({ target }) => (target.open ? draw(opened.add(part)) : opened.delete(part));
    if (opened.has(part)) draw();
    return h("li", h("details", { open: opened.has(part), ontoggle }, summary, body));
  }

  function ownView(part) {
    const name = textBox(part.name, (text) => update((part.name = text)), {
      name: `name/${part.key}`,
      placeholder: "for example: stability",
    });
    const words = part.grades.map((grade) => grade.name);
    const typed = () =>
      typedLevels(words, {
        label: "Its grades",
        prompt: "Its grades, from the lowest, with commas between",
        placeholder: "for example: weak, fair, strong",
        onchange: () => setGrades(part, words),
      });
    return [
      field("Name of the part", name),
      inputsView(part),
      part.was ? [h("p.small.soft", "Its grades"), gradeBoxes(part)] : typed(),
      h(
        "div",
        button("", "Remove this part", () => remove(part)),
      ),
    ];
  }

  const dependsOn = (key, other) =>
    key === other || known.get(key)?.part?.inputs.some((input) => dependsOn(input, other));

  function inputsView(part) {
    const final = part === draft.final;
    const lead = final ? "It depends on whatever no part takes" : "It depends on";
    const seen = new Set(part.inputs); // these stay listed, so that a tick can be put back
    return live("div.stack.tight", () => {
      const own = inputsOf(draft, part, known);
      const possible = [...known.keys()].filter((key) => !dependsOn(key, part.key));
      const shown = possible.filter(
        (key) =>
          widened.has(part) || seen.has(key) || own.includes(key) || !takers(draft, key).length,
      );
      const widen = ({ target }) => update(widened[target.checked ? "add" : "delete"](part));
      const wide = { type: "checkbox", name: `wide/${part.key}`, checked: widened.has(part) };
      return [
        h("p.small.soft", lead),
        shown.map((key) => inputView(part, key, own.includes(key))),
        (widened.has(part) || shown.length < possible.length) &&
          h(
            "label.input.row.small.soft",
            h("input", { ...wide, onchange: widen }),
            "Also list what other parts take",
          ),
      ];
    });
  }

  function inputView(part, key, taken) {
    const { name, column } = known.get(key);
    const others = takers(draft, key).filter((other) => other !== part);
    function tick({ target }) {
      // What only the final grade took moves into the part; what another part takes is shared.
      const leaving = target.checked && others.length === 0 ? [part, draft.final] : [part];
      for (const one of leaving) one.inputs = one.inputs.filter((input) => input !== key);
      if (target.checked) part.inputs.push(key);
      update();
    }
    const box = h("input", {
      type: "checkbox",
      name: `input/${part.key}/${key}`,
      checked: taken,
      disabled: part === draft.final && others.length === 0,
      onchange: tick,
    });
    const directions = [
      [undefined, column ? "Pushes as in step 1" : "A higher grade raises it"],
      ["reversed", column ? "Pushes the other way" : "A higher grade lowers it"],
      (!column || declaredLevels(column).length > 0) && ["unordered", "Has no order here"],
    ].filter(Boolean);
    const turn = (sign) => (part.signs[key] = sign);
    const attributes = { name: `sign/${part.key}/${key}`, "aria-label": `How ${name} counts here` };
    const shared = listed(others.map((other) => known.get(other.key).name));
    return h(
      "div.line.spread",
      h("label.input.row", box, h("span", name, shared && h("span.small.soft", ` (in ${shared})`))),
      taken && column?.kind !== "same" && select(directions, part.signs[key], turn, attributes),
    );
  }

  // An address like setup/parts?part=risk leads here, past however many columns.
  const [address, query] = location.hash.split("?");
  if (address.endsWith("/setup/parts")) {
    const label = new URLSearchParams(query).get("part");
    const part = label === "final" ? draft.final : draft.parts.find(({ was }) => was === label);
    opened.add(part);
    const arrival = new ResizeObserver(() => {
      const place = Math.max([...draft.parts, draft.final].indexOf(part), 0);
      const summary = element.querySelectorAll("summary")[place];
      if (!summary) return;
      arrival.disconnect();
      summary.focus({ preventScroll: true });
      (part ? summary : element).scrollIntoView();
    });
    arrival.observe(element);
  }

  const follow = () => element.isConnected && state() !== drawn && show();
  return { show, listeners: { oninput: follow, onchange: follow, onclick: follow } };
}
