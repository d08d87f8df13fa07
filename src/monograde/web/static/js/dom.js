// Building elements. Strings always become text nodes, so a user's text is never read as HTML.

const SVG = "http://www.w3.org/2000/svg";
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

/** A control under its label. */
export function field(label, control) {
  control.id = `field-${++fields}`;
  return h("div.field", h("label", { for: control.id }, label), control);
}

/** A menu of [value, label] pairs; the values may be of any type. */
export function select(options, chosen, onchange, attributes = {}) {
  const changed = (event) => onchange(options[event.target.selectedIndex][0]);
  return h(
    "select",
    { onchange: changed, ...attributes },
    options.map(([value, label]) => h("option", { selected: value === chosen }, label)),
  );
}

/** Hand a blob to the browser as a download. */
export function saveAs(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
