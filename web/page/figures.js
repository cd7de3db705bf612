// The widgets that only show something. Each function makes the view for one kind of widget.

import { assign, cssColour, html, setAttributes, svg } from "./dom.js";

/** @import { View } from "./dom.js" */
/** @import { Widgets } from "./interface.js" */

/** How many values fit in a graph. */
const GRAPH_WIDTH = 158;

/**
 * A view whose contents are made anew whenever its widget changes.
 * @template Item
 * @param {HTMLElement} element
 * @param {(widget: Item) => Node[]} makeContents
 * @returns {View<Item>}
 */
function rebuilt(element, makeContents) {
  let shown = "";
  return {
    element,
    update(widget) {
      const json = JSON.stringify(widget);
      if (json !== shown) element.replaceChildren(...makeContents(widget));
      shown = json;
    },
  };
}

/** @returns {View<Widgets["text"]>} */
export function text() {
  const element = html("p");
  return {
    element,
    update({ text, tone }) {
      const [role, ariaLevel] = tone === "heading" ? ["heading", "3"] : [null, null];
      assign(element, { textContent: text, className: tone, role, ariaLevel });
    },
  };
}

/** @returns {View<Widgets["figure"]>} */
export function figure() {
  const number = html("b");
  const name = html("small");
  const element = html("div", { className: "figure" }, number, " ", name);
  return {
    element,
    update({ label, value, help }) {
      assign(number, { textContent: value });
      assign(name, { textContent: label });
      assign(element, { title: help });
    },
  };
}

/** @returns {View<Widgets["hint"]>} */
export function hint() {
  return rebuilt(html("div", { className: "hint" }), ({ keys, text }) => [
    html("span", { className: keys.length > 3 ? "keys" : "keys short" }, html("kbd", {}, keys)),
    html("span", {}, text),
  ]);
}

/** @returns {View<Widgets["link"]>} */
export function link() {
  const element = html("a");
  return { element, update: ({ text, url }) => assign(element, { textContent: text, href: url }) };
}

/** @returns {View<Widgets["progress"]>} */
export function progress() {
  const name = html("small");
  const bar = html("progress");
  return {
    element: html("label", { className: "progress" }, name, bar),
    update({ text, fraction }) {
      assign(name, { textContent: text });
      assign(bar, { value: fraction });
    },
  };
}

/** @returns {View<Widgets["table"]>} */
export function table() {
  return rebuilt(html("table"), ({ columns, rows }) => [
    html("tr", {}, ...columns.map(([name, help]) => html("th", { title: help }, name))),
    ...rows.map(({ cells, help, isMarked }) =>
      html("tr", { title: help, className: isMarked ? "accent" : "" }, ...cells.map((cell) => html("td", {}, cell))),
    ),
  ]);
}

/** @returns {View<Widgets["graph"]>} */
export function graph() {
  const bars = svg("path");
  const picture = svg("svg", bars);
  setAttributes(picture, { viewBox: `0 0 ${GRAPH_WIDTH} 1`, preserveAspectRatio: "none" });
  const name = html("small");
  return {
    element: html("div", { className: "graph" }, picture, name),
    update({ label, values, top }) {
      const outline = values.map((value) => `V${(1 - value / top).toFixed(3)}h1`).join("");
      setAttributes(bars, { d: `M${GRAPH_WIDTH - values.length} 1${outline}V1Z` });
      assign(name, { textContent: label });
    },
  };
}

/** @returns {View<Widgets["bits"]>} */
export function bits() {
  return rebuilt(html("div", { className: "bits" }), ({ rows }) =>
    rows.map(({ label, bits }) => {
      const cells = bits.map(([isSet, colour]) => {
        const cell = html("span", { className: colour ? "filled" : "" }, isSet ? "1" : "0");
        cell.style.background = cssColour(colour);
        return cell;
      });
      return html("div", {}, html("small", {}, label), ...cells);
    }),
  );
}
