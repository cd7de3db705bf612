// Shows the lines, dots and labels that lie over the scene. Labels are HTML text, and the rest is SVG.

import { assign, cssColour, find, html, setAttributes, showList, svg } from "./dom.js";

/** @import { View } from "./dom.js" */
/** @import { Shape, Shapes } from "./interface.js" */

/** How much wider than a line its dark rim is, in CSS pixels. */
const RIM_WIDTH = 1.8;

/** @type {{ [Kind in keyof Shapes]: () => View<Shapes[Kind]> }} */
const VIEWS = {
  lines() {
    const rim = svg("path");
    const line = svg("path");
    return {
      element: svg("g", rim, line),
      update({ segments, colour, width }) {
        const d = segments.map(([from, to]) => `M${from}L${to}`).join("");
        setAttributes(rim, { d, stroke: "#0000008c", "stroke-width": width + RIM_WIDTH });
        setAttributes(line, { d, stroke: cssColour(colour), "stroke-width": width });
      },
    };
  },
  polygon() {
    const element = svg("polygon");
    return {
      element,
      update: ({ corners, colour, opacity }) =>
        setAttributes(element, { points: corners.join(" "), fill: cssColour(colour), opacity }),
    };
  },
  dot() {
    const element = svg("circle");
    return {
      element,
      update: ({ at: [cx, cy], radius, colour }) =>
        setAttributes(element, { cx, cy, r: radius, fill: cssColour(colour) }),
    };
  },
  label() {
    const element = html("span");
    return {
      element,
      update({ at: [x, y], text, colour, style }) {
        assign(element, { textContent: text, className: style });
        Object.assign(element.style, { translate: `${x}px ${y}px`, color: cssColour(colour) });
      },
    };
  },
};

/** @param {Shape[]} shapes */
export function showOverlay(shapes) {
  for (const selector of ["#shapes", "#labels"]) {
    const own = shapes.filter(({ kind }) => (kind === "label") === (selector === "#labels"));
    showList(
      find(selector, Element),
      own,
      ({ kind }) => kind,
      ({ kind }) => VIEWS[kind](),
    );
  }
}
