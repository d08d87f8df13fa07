// A scorecard's draft as controls, section by section, with each fault shown at its place.

import { fill, h } from "../dom.js";
import { Grades } from "../grades.js";
import { notice } from "../notices.js";
import { controls } from "./card-controls.js";
import { cutoffsEditor, pointsEditor } from "./card-points.js";
import { rulesEditor } from "./card-rules.js";

/**
 * `draw(sections)` shows a draft, which the controls change in place. `changed(box)` follows each
 * change, with the box if it was typed. `show(effect)` marks what the server found.
 */
export function cardEditor(offers, changed) {
  const element = h("div.stack.loose");
  let views = [];

  element.draw = (sections) => {
    views = sections.map((own, at) => sectionEditor(own, offers[at], offers.length > 1, changed));
    fill(element, views);
  };
  element.show = ({ faults, sections }) =>
    views.forEach((view, at) =>
      view.show(
        faults.filter(({ part }) => part === offers[at].part),
        sections?.[at],
      ),
    );
  element.goToFault = () => {
    const place = element.querySelector(".faulty");
    place?.querySelector("input, select, button")?.focus({ preventScroll: true });
    place?.lastElementChild.scrollIntoView({ block: "center" });
  };
  return element;
}

function sectionEditor(section, offer, titled, changed) {
  const title = offer.part === "final" ? "The final grade" : `The part ${offer.part}`;
  const element = h("section.stack.loose", { "aria-label": title });
  const agreement = h("p.soft.small");
  const slots = new Map(); // for faults, by their place

  const use = controls({
    typed: changed,
    reshaped(label) {
      draw();
      [...element.querySelectorAll("[aria-label]")].find((one) => one.ariaLabel === label)?.focus();
      changed();
    },
  });

  function place(name, content) {
    slots.set(name, h("div.slot.stack.snug"));
    return h("div.stack.snug", content, slots.get(name));
  }

  function draw() {
    const step = (name, content) => h("div.stack.snug", h("h3", name), content);
    const cutoffs = cutoffsEditor(section, new Grades(offer.grades), use);
    slots.clear();
    fill(
      element,
      titled && h("div.divided", h("h2", title), agreement),
      step("Add up the points", pointsEditor(section, offer, use, place)),
      step("The total gives the grade", place("cutoffs", cutoffs)),
      step(
        "Then apply these rules, in order",
        place("rules", rulesEditor(section, offer, use, place)),
      ),
    );
  }

  function faultView({ message, stated }) {
    const putLast = () => {
      const others = section.rules.filter(
        (rule) => JSON.stringify(rule) !== JSON.stringify(stated),
      );
      section.rules = [...others, stated];
      return `Bound of rule ${section.rules.length}`;
    };
    const label = "Apply the stated rule last";
    return notice("warn", message, "", stated && use.press(label, label, putLast, ""));
  }

  element.show = (faults, figures) => {
    for (const [name, slot] of slots) {
      const own = faults.filter((fault) => fault.place === name);
      fill(slot, own.map(faultView));
      slot.parentElement.classList.toggle("faulty", own.length > 0);
    }
    fill(agreement, figures?.agreement ?? "It is measured once the card has no fault.");
    if (!figures) return;
    element
      .querySelectorAll(".stated")
      .forEach((badge, at) => (badge.hidden = !figures.stated[at]));
  };
  draw();
  return element;
}
