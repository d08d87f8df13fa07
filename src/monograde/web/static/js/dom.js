// Building elements. Strings always become text nodes, so a user's text is never read as HTML.

const SVG = "http://www.w3.org/2000/svg";
const LONGEST_WHOLE = 24; // characters
let fields = 0;

/**
 * h("p.soft.small", { title: "…" }, "text", child, [more]) makes an element.
 * `onclick` and its like are listeners, and `--name` is a CSS variable.
 */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, content);
}

export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, content);
}

function build(element, classes, content) {
  element.classList.add(...classes.filter(Boolean));
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, content);
}

/** Replace an element's children. `false`, `null` and "" are left out. */
export function fill(element, ...children) {
  const wanted = (child) => child !== false && child != null && child !== "";
  element.replaceChildren(...children.flat(Infinity).filter(wanted));
  return element;
}

export function button(selector, label, onclick, attributes = {}) {
  return h(`button${selector}`, { type: "button", onclick, ...attributes }, label);
}

/** A value that stays on one line. Only one as long as a sentence may break, between its words. */
export function whole(text) {
  const sentence = text?.length > LONGEST_WHOLE && /\p{L}{2}.*\s/u.test(text);
  return h(`span.whole.${sentence ? "sentence" : ""}.${text ? "" : "soft"}`, text || "blank");
}

/** A part that may be wider than the screen. The keyboard can scroll it too. */
export const scroller = (label, ...content) =>
  h("div.scroll", { role: "group", "aria-label": label, tabindex: 0 }, content);

/** A table that scrolls. The first cell of each of its `rows` is that row's heading. */
export function dataTable(label, headings, rows) {
  const head = h("tr", headings.map((name) => h("th", { scope: "col" }, name)));
  const row = ([first, ...cells]) =>
    h("tr", h("th", { scope: "row" }, first), cells.map((cell) => h("td", cell)));
  return scroller(label, h("table.data", h("thead", head), h("tbody", rows.map(row))));
}

/** Links to the views of one screen: { view: label }. */
export function tabs(views, current, linkTo) {
  const tab = ([view, label]) =>
    h("a", { href: linkTo(view), "aria-current": view === current && "page" }, label);
  return h("nav.tabs", { "aria-label": "Views" }, Object.entries(views).map(tab));
}

/** A card's heading, with a line that says what the card is for. */
export const heading = (title, lead) => h("div", h("h2", title), lead && h("p.soft.small", lead));

/** Show a dialog over the screen, with a title and a Close button. It is removed once closed. */
export function openDialog(title, content, onkeydown) {
  const close = button(".quiet", "Close", () => dialog.close());
  const top = h("div.line.spread", h("h2", { tabindex: -1, autofocus: true }, title), close);
  const attributes = { "aria-label": title, onclose: () => dialog.remove(), onkeydown };
  const dialog = h("dialog", attributes, h("div.stack", top, content));
  document.getElementById("screen").append(dialog);
  dialog.showModal();
  return dialog;
}

/** A control under its label. */
export function field(label, control) {
  control.id = `field-${++fields}`;
  return h("div.field.stack.tight", h("label.small.soft", { for: control.id }, label), control);
}

/** A box to type in. `ontext` gets its text after each change. */
export function textBox(value, ontext, attributes = {}) {
  const oninput = (event) => ontext(event.target.value);
  return h("input", { value, autocomplete: "off", oninput, ...attributes });
}

/** A menu. Each option is a text, or a [value, label] pair whose value may be of any type. */
export function select(options, chosen, onchange, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const changed = (event) => onchange(pairs[event.target.selectedIndex][0]);
  return h(
    "select",
    { onchange: changed, ...attributes },
    pairs.map(([value, label]) => h("option", { selected: value === chosen }, label)),
  );
}

/** Hand a blob to the browser as a download. */
export function saveAs(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
