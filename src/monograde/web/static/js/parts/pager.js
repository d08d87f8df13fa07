// "51–100 of 392", with buttons for the pages before and after.

import { button, fill, h } from "../dom.js";
import { number } from "../words.js";

/** The buttons outlast a change of page, so they keep the keyboard's focus. */
export function pager(onPage) {
  let current = 0;
  const place = h("span.soft.small", { role: "status" });
  const before = button("", "Previous", () => onPage(current - 1));
  const after = button("", "Next", () => onPage(current + 1));
  const buttons = h("div.line", before, after);
  const element = h("div.line.spread", { hidden: true }, place, buttons);
  element.show = ({ page, page_size: size, total }) => {
    current = page;
    const last = Math.min(total, (page + 1) * size);
    fill(place, `${number(page * size + 1)}–${number(last)} of ${number(total)}`);
    before.disabled = page === 0;
    after.disabled = last === total;
    buttons.hidden = total <= size;
    element.hidden = total === 0;
  };
  return element;
}
