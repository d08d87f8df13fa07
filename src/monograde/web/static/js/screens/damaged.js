// A damaged project file: the offer to copy what is intact into a new one.

import { post } from "../api.js";
import { button, fill, h } from "../dom.js";
import { action, notice } from "../notices.js";
import { linkTo } from "../project.js";
import { count } from "../words.js";

export function damagedScreen(name) {
  const [offer, problem] = [h("div"), h("div.slot")];
  const recover = action(problem, "Nothing could be saved.", async () => {
    const made = await post(`projects/${encodeURIComponent(name)}/recovery`, {});
    const open = h("a.button.primary", { href: linkTo(made.name) }, "Open the new project");
    const lost =
      made.lost > 0 ? `${count(made.lost, "step")} could not be read.` : "No answer is lost.";
    fill(offer, notice("", `${count(made.saved, "step")} saved in ${made.name}.`, lost, open));
    open.focus();
  });
  const advice =
    "If you have a recent copy, go back to it. Otherwise all that is intact can go into a new project. This file is not changed.";
  fill(
    offer,
    notice("warn", `${name} is damaged.`, advice, button("", "Save what is intact", recover)),
  );
  return h("div.stack.narrow", h("h1", "This project cannot be opened"), offer, problem);
}
