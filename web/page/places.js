// The switch for dimensions, and the field for coordinates.

import { find } from "./dom.js";

/** @param {(input: import("./messages.js").Input) => void} send */
export function followPlaces(send) {
  const [choice, field] = [find("select", HTMLSelectElement), find("#place", HTMLInputElement)];
  choice.onchange = () => {
    send({ kind: "dimension", name: choice.value });
    choice.blur();
  };
  find("form", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    send({ kind: "goTo", text: field.value });
    field.blur();
  };
}

/** @param {import("./messages.js").Status["dimensions"]} dimensions */
export function showDimensions(dimensions) {
  const [choice, [shown, all]] = [find("select", HTMLSelectElement), dimensions ?? ["", []]];
  choice.replaceChildren(...all.map((name) => new Option(name, name, false, name === shown)));
  choice.hidden = all.length < 2;
}
