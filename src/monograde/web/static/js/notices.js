// Waiting for the server, and saying so when it fails.

import { button, fill, h } from "./dom.js";
import { redraw } from "./project.js";

export function notice(kind, headline, text, ...actions) {
  return h(
    `div.notice.${kind}`,
    { role: kind === "bad" && "alert" },
    h("p", h("strong", headline), " ", text),
    actions.some(Boolean) && h("div.line", actions),
  );
}

/** A request from a screen that was drawn for an earlier set-up would only fail again. */
export function failure(headline, error, retry) {
  const [label, remedy] = error.details?.new_edition ? ["Catch up", redraw] : ["Try again", retry];
  return notice("bad", headline, error.message, remedy && button("", label, remedy));
}

/** A banner above every screen, until it is dismissed. */
export function announce(headline, text) {
  const view = notice("warn", headline, text, button("", "Dismiss", () => view.remove()));
  view.role = "alert";
  document.getElementById("unsaved").append(view);
}

export const emptyState = (headline, text, ...actions) =>
  h("div.empty", h("h2", headline), h("p", text), actions);

/**
 * An element that shows whatever `draw` resolves to; `drawn` is that first drawing, and
 * `refresh()` draws again.
 * One drawing is under way at a time, so slow work never piles up on the server, and one that
 * was overtaken by a later `refresh()` is not shown.
 */
export function panel(selector, draw, waiting = "Working…") {
  const element = h(selector, h("p.waiting", waiting));
  let drawing = false;
  let wanted = false;

  element.refresh = async () => {
    wanted = true;
    if (drawing) return;
    drawing = true;
    element.ariaBusy = "true";
    let content;
    while (wanted) {
      wanted = false;
      content = await draw().catch(failed);
    }
    fill(element, content);
    element.ariaBusy = "false";
    drawing = false;
  };

  function failed(error) {
    addEventListener("reconnected", () => element.isConnected && element.refresh(), { once: true });
    return failure("This could not be shown.", error, element.refresh);
  }

  element.drawn = element.refresh();
  return element;
}

/** A panel for what a form would do. It is read out, and takes no room while it is empty. */
export const trialPanel = (selector, draw) =>
  Object.assign(panel(`${selector}.slot`, draw, ""), { role: "status" });

/**
 * Run a button's work once at a time; a failure appears in `slot`. The second click of a double
 * click is dropped, since by then another button may have moved under the pointer.
 */
export function action(slot, headline, work) {
  let running = false;
  return async (event) => {
    event.preventDefault();
    if (running || event.detail > 1) return;
    const control = event.submitter ?? event.currentTarget;
    running = true;
    control.ariaBusy = "true";
    fill(slot);
    try {
      await work();
    } catch (error) {
      fill(slot, failure(headline, error));
      slot.scrollIntoView({ block: "nearest" });
    }
    control.ariaBusy = "false";
    running = false;
  };
}
