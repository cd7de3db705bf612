// Helpers for the page's HTML elements.

/**
 * The element that matches a selector. Throws if it is missing or is not an instance of `kind`.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(selector, kind) {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${selector}`);
}

/**
 * Sets an element's text. The text is never parsed as HTML, so a name from a user or a file is safe in it.
 * @param {string} selector
 * @param {string} text
 */
export function setText(selector, text) {
  assign(find(selector, HTMLElement), { textContent: text });
}

/**
 * Sets those properties of an element that differ. Setting the others would disturb a selection or a screen reader.
 * @template {Element} T
 * @param {T} element
 * @param {Partial<T>} properties
 */
export function assign(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (Reflect.get(element, name) !== value) Reflect.set(element, name, value);
  }
}

/**
 * Makes an HTML element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Makes an SVG element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Node[]} children
 */
export function svg(tag, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return element;
}

/** @param {Element} element @param {Record<string, string | number>} attributes */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
  }
}

/** A colour for CSS, or an empty string for none. @param {import("./interface.js").Rgb | null} rgb */
export function cssColour(rgb) {
  return rgb ? `rgb(${rgb.join(", ")})` : "";
}

/**
 * An element, and the function that makes it show an item.
 * @template Item
 * @typedef {{ element: Element, update: (item: Item) => void }} View
 */

/** The views in each element that `showList` fills, by key. @type {WeakMap<Element, Map<string, View<never>>>} */
const lists = new WeakMap();

/**
 * Makes the children of `parent` show `items`. An item keeps its element for as long as it keeps its key, and so keeps
 * the focus, the text that is being typed, and a press that is under way. Items may share a key.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => View<never>} create Makes the view for the kind of this item.
 */
export function showList(parent, items, keyOf, create) {
  const before = lists.get(parent);
  /** @type {Map<string, View<never>>} */
  const views = new Map();
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const item of items) {
    const name = keyOf(item);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    const key = `${counts.get(name)} ${name}`;
    const view = before?.get(key) ?? create(item);
    view.update(/** @type {never} */ (item));
    views.set(key, view);
  }
  for (const [key, { element }] of before ?? []) {
    if (!views.has(key)) element.remove();
  }
  let next = parent.firstElementChild;
  for (const { element } of views.values()) {
    if (element === next) next = element.nextElementSibling;
    else parent.insertBefore(element, next);
  }
  lists.set(parent, views);
}
