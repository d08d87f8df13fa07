// Rules: state what is known from the start, see what it would do, and withdraw it.

import { button, field, h, heading, select } from "../dom.js";
import { action, panel } from "../notices.js";
import { newsView, undoStep } from "../parts/news.js";
import { ruleForm } from "../parts/rule-form.js";
import { signatureView } from "../parts/signature.js";
import { signed } from "../parts/steps.js";
import { partTitle } from "../parts/tree.js";
import { capital } from "../words.js";

export function rulesScreen(project, { signal }) {
  const said = newsView(project, changed, { floating: true, signal });
  let form = formFor(project.chosen ?? "final");
  const title = h("h1", { tabindex: -1 }, "Say what you know");
  const problem = h("div.slot");
  const list = panel("div", async () => {
    const rules = await project.get("rules");
    if (rules.length === 0) return h("p.soft", "None yet. You need none: answers alone will do.");
    return h("ul.list", rules.map(ruleView));
  });

  function formFor(part) {
    const choose = (other) => {
      history.replaceState(null, "", project.link("rules", other));
      form.replaceWith((form = formFor(other)));
      form.querySelector("select").focus();
    };
    const parts = project.parts.map(({ label }) => [label, partTitle(label)]).reverse();
    const menu = parts.length > 0 && field("The part that it is for", select(parts, part, choose));
    return ruleForm(project.ofPart(part), changed, menu);
  }

  function changed(news) {
    if (!news) return;
    said.show(news);
    title.focus({ preventScroll: true }); // in a menu or a box, U would be typed
    list.refresh();
    form.refresh();
  }

  function ruleView(rule) {
    const withdraw = action(problem, "The rule was not withdrawn.", async () =>
      changed(await undoStep(project, rule.entry).finally(list.refresh)),
    );
    return h(
      "li.entry",
      h(
        "div",
        h("p", capital(rule.text)),
        h("p.small", signed(rule)),
        rule.flag &&
          h("p.small", h("span.badge.warn", "set aside"), ` ${capital(rule.cause)}.`),
      ),
      button("", "Withdraw", withdraw, { "aria-label": `Withdraw the rule: ${rule.text}` }),
    );
  }

  const lead =
    "A rule holds for new cases too. An answer that goes against it is kept, as a clash.";
  return h(
    "div.stack.loose",
    h("div.line.spread", title, signatureView(project, changed)),
    h(
      "div.halves.uneven",
      form,
      h("section.card.stack", heading("Stated rules", lead), problem, list),
    ),
    said,
  );
}
