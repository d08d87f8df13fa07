// The grades of a new table: typed, or found in a column and put in the order that fits.

import { holdsNumbers } from "../cut-drafts.js";
import { button, field, fill, h, select } from "../dom.js";
import { columnSpec, formulaSpec, gradeAliases, isBent } from "../drafts.js";
import { failure, notice } from "../notices.js";
import { count } from "../words.js";
import { setGrades, typedGrades } from "./grades-editor.js";

/**
 * `ordered()` gives the columns that have a direction. `refit()` is to be called when one changes,
 * and `confirmed(again)` before the grades are used: it throws a question if nobody has checked
 * a suggested order. With `everyGrade`, an export's estimates count as grades too.
 */
export function knownGrades(draft, preview, { label, everyGrade, ordered }) {
  const news = h("div.slot.stack.snug", { "aria-live": "polite" });
  const grades = typedGrades(draft, () => showNews(showMenu()));
  const menu = h("div");
  const numbersIn = (known) => holdsNumbers(draft, preview.columns.find(({ name }) => name === known));
  let found = null;
  let latest = Promise.resolve();

  function showNews() {
    const accept = () => {
      draft.suggested = false;
      showNews();
      grades.typed.box.focus();
    };
    const fit = found?.fitted
      ? "It fits the directions that you gave."
      : "It is a guess until a column has a direction.";
    const why = `${fit} Delete any word that is no grade, and you will be asked what it means.`;
    const unasked = `${count(found?.estimates ?? 0, "other row")} of this export were not answered, and are left open.`;
    fill(
      news,
      found &&
        draft.suggested &&
        notice("warn", "Check this order.", why, button("", "It is right", accept)),
      found &&
        h(
          "p.small.soft",
          `${count(found.answers + (everyGrade ? found.estimates : 0), "row has", "rows have")} a grade. `,
          !everyGrade && found.estimates > 0 && unasked,
        ),
    );
  }

  function refit() {
    const { known, file, upload } = draft;
    if (found && !draft.suggested) return;
    if (known === null || numbersIn(known)) return;
    const formulas = draft.formulas.map(([, one]) => formulaSpec(one));
    const finished = ({ name, kind, middle }) => name && kind && (!isBent(kind) || middle.length > 0);
    const columns = [...ordered().map(columnSpec), ...formulas].filter(finished);
    const aliases = gradeAliases(draft);
    const mine = upload
      .post("new/grades", { file, known, columns, aliases })
      .then((result) => {
        if (latest !== mine) return;
        found = result;
        if (draft.suggested) grades.show(setGrades(draft, found.grades));
        showNews();
      })
      .catch((error) => latest === mine && fill(news, failure("No grades were found.", error)));
    latest = mine;
  }

  function choose(known) {
    if (draft.suggested) draft.grades = [];
    Object.assign(draft, { known, suggested: known !== null && draft.grades.length === 0 });
    [found, latest] = [null, Promise.resolve()];
    grades.show();
    showNews();
    refit();
  }

  async function confirmed() {
    for (let awaited; awaited !== latest;) await (awaited = latest);
    if (!draft.suggested || draft.grades.length < 2) return;
    const order = draft.grades.map(({ name }) => name).join(" < ");
    throw Object.assign(new Error(order), { details: { setting: "order" } });
  }

  function showMenu() {
    const candidates = preview.columns.filter(({ name, values }) => values.length > 0 || numbersIn(name));
    if (!candidates.some(({ name }) => name === draft.known)) draft.known = null;
    const options = [[null, "None"], ...candidates.map(({ name }) => name)];
    const named = draft.order ? label.replace("grades", "numbers or grades") : label;
    fill(menu, field(named, select(options, draft.known, choose)));
  }

  const aliasView = ([word, grade]) => {
    const forget = (event) => {
      draft.aliases = draft.aliases.filter(([other]) => other !== word);
      event.target.closest("p").remove();
      grades.typed.box.focus();
    };
    const meaning = `“${word}” counts as ${grade ? `“${grade}”` : "no grade"}. `;
    const label = { "aria-label": `Forget what ${word} counts as` };
    return h("p.small.soft", meaning, button(".link", "Forget this", forget, label));
  };
  const aliases = gradeAliases(draft).map(aliasView);
  showMenu();
  refit();
  return { menu, content: [grades.typed, news, aliases, grades.shares], refit, confirmed };
}
