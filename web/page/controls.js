// The widgets that take input, as real HTML controls. Each function makes the view for one kind of widget.

import { assign, cssColour, html, setAttributes, svg } from "./dom.js";
import { chooseFiles } from "./file-input.js";

/** @import { View } from "./dom.js" */
/** @import { Rgb, UseControl, Widgets } from "./interface.js" */

/** A square of colour, or a hidden element if there is no colour. @param {Rgb | null} colour */
function swatchOf(colour) {
  const element = html("span", { className: "swatch", hidden: !colour });
  element.style.background = cssColour(colour);
  return element;
}

/** A control's help, which a touch screen shows under it in place of a tooltip. @param {string} help */
function helpText(help) {
  return html("small", { className: "help" }, help);
}

/** @param {UseControl} use @param {Widgets["button"]} first @returns {View<Widgets["button"]>} */
export function button(use, { id, chooses, swatch }) {
  const path = svg("path");
  const icon = svg("svg", path);
  setAttributes(icon, { viewBox: "0 0 24 24", class: "icon" });
  const label = html("span", { className: "label" });
  const key = html("kbd");
  const description = html("small");
  const element = html("button", {}, icon, swatchOf(swatch), label, key, description);
  // A browser opens its file dialog only during a click, so the viewer's worker cannot ask for it.
  element.onclick = () => (chooses ? chooseFiles(chooses) : use(id, "press"));
  return {
    element,
    update(widget) {
      const isItem = widget.style === "item";
      setAttributes(path, { d: widget.icon ?? "" });
      assign(label, { textContent: widget.style === "iconOnly" ? "" : widget.label });
      assign(key, { textContent: widget.key ?? "" });
      assign(description, { textContent: isItem ? widget.help : "" });
      assign(element, {
        className: widget.style,
        title: isItem ? "" : widget.help,
        disabled: widget.isDisabled,
        ariaLabel: widget.name ?? widget.label,
        ariaKeyShortcuts: widget.key,
        ariaPressed: widget.isOn === null ? null : String(widget.isOn),
      });
    },
  };
}

/** @param {UseControl} use @param {Widgets["switch"]} first @returns {View<Widgets["switch"]>} */
export function toggle(use, { id, label, help, swatch }) {
  const box = html("input", { type: "checkbox", ariaLabel: label });
  box.onchange = () => use(id, { switch: box.checked });
  const note = html("small", { className: "note" });
  const parts = [box, swatchOf(swatch), html("span", {}, label), note, helpText(help)];
  return {
    element: html("label", { className: "control switch", title: help }, ...parts),
    update(widget) {
      assign(box, { checked: widget.isOn });
      assign(note, { textContent: widget.note });
    },
  };
}

/** @param {UseControl} use @param {Widgets["choice"]} first @returns {View<Widgets["choice"]>} */
export function choice(use, { id, label, help, isMenu }) {
  const menu = html("select", { ariaLabel: label });
  menu.onchange = () => use(id, { index: menu.selectedIndex });
  const group = html("div", { className: "options", role: "radiogroup", ariaLabel: label });
  /** @param {string} name @param {number} index */
  const makeOption = (name, index) => {
    if (isMenu) return new Option(name);
    return html("label", {}, html("input", { type: "radio", name: id, onchange: () => use(id, { index }) }), name);
  };
  const list = isMenu ? menu : group;
  let shownOptions = "";
  return {
    element: html("div", { className: "control", title: help }, html("span", {}, label), list, helpText(help)),
    update({ options, selected }) {
      if (shownOptions !== options.join("\n")) list.replaceChildren(...options.map(makeOption));
      shownOptions = options.join("\n");
      if (isMenu) assign(menu, { selectedIndex: selected });
      else assign(group.querySelectorAll("input")[selected], { checked: true });
    },
  };
}

/**
 * A field for a number, which sends it when the user has finished typing.
 * @param {UseControl} use
 * @param {{ id: string, decimals: number }} widget
 * @param {string} name
 */
function numberInput(use, { id, decimals }, name) {
  const element = html("input", { type: "number", step: decimals === 0 ? "1" : "any", ariaLabel: name });
  let isEdited = false;
  element.oninput = () => (isEdited = true);
  element.onblur = () => (isEdited = false);
  element.onchange = () => {
    isEdited = false;
    if (Number.isFinite(element.valueAsNumber)) use(id, { number: element.valueAsNumber });
  };
  /** @param {number} value */
  const show = (value) => {
    if (!isEdited) assign(element, { value: String(Number(value.toFixed(decimals))) });
  };
  return { element, show };
}

/** @param {UseControl} use @param {Widgets["slider"]} first @returns {View<Widgets["slider"]>} */
export function slider(use, first) {
  const { id, label, help, range, decimals, isLogarithmic } = first;
  const toPosition = isLogarithmic ? Math.log : Number;
  const fromPosition = isLogarithmic ? Math.exp : Number;
  const [min, max] = range.map((end) => String(toPosition(end)));
  const bar = html("input", { type: "range", min, max, step: "any", ariaLabel: label });
  bar.oninput = () => use(id, { number: Number(fromPosition(bar.valueAsNumber).toFixed(decimals)) });
  const input = numberInput(use, first, `${label}, as a number`);
  const parts = [html("span", {}, label), bar, input.element, helpText(help)];
  /** @type {number | undefined} */
  let shownValue;
  return {
    element: html("div", { className: "control", title: help }, ...parts),
    update({ value }) {
      // The bar keeps its own position within one rounded value, or the arrow keys could never leave that value.
      if (value !== shownValue) bar.valueAsNumber = toPosition(value);
      shownValue = value;
      assign(bar, { ariaValueText: value.toFixed(decimals) });
      input.show(value);
    },
  };
}

/** @param {UseControl} use @param {Widgets["number"]} first @returns {View<Widgets["number"]>} */
export function number(use, first) {
  const input = numberInput(use, first, first.label);
  const parts = [swatchOf(first.swatch), html("span", {}, first.label), input.element];
  return {
    element: html("label", { className: "control number" }, ...parts),
    update: ({ value }) => input.show(value),
  };
}

/** @param {UseControl} use @param {Widgets["field"]} first @returns {View<Widgets["field"]>} */
export function field(use, { id, label, placeholder, submit, takesFocus }) {
  const input = html("input", { placeholder, ariaLabel: label, autocomplete: "off", enterKeyHint: "go" });
  input.spellcheck = false;
  input.oninput = () => use(id, { typed: input.value });
  const element = html("form", { className: "control" }, html("span", {}, label), input, html("button", {}, submit));
  element.onsubmit = (event) => {
    event.preventDefault();
    use(id, { submitted: input.value });
    // This lowers a phone's keyboard, and gives the keys back to the scene.
    input.blur();
  };
  // The field is in the document by the time that this runs.
  if (takesFocus) queueMicrotask(() => input.focus());
  /** @type {string | undefined} */
  let shownValue;
  return {
    element,
    update({ value }) {
      if (value !== shownValue) assign(input, { value });
      shownValue = value;
    },
  };
}
