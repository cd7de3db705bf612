// Shows the viewer's interface as HTML: the toolbar, the open panel, and the messages.

import { button, choice, field, number, slider, toggle } from "./controls.js";
import { assign, find, html, setText, showList } from "./dom.js";
import { bits, figure, graph, hint, link, progress, table, text } from "./figures.js";

/** @import { View } from "./dom.js" */
/** @import { Interface, Panel, UseControl, Widget, Widgets } from "./interface.js" */

/** @param {UseControl} use @returns {View<Widgets["row"]>} */
function row(use) {
  const element = html("div");
  return {
    element,
    update({ children, fills }) {
      assign(element, { className: fills ? "row fills" : "row" });
      showWidgets(element, children, use);
    },
  };
}

/** @param {UseControl} use @param {Widgets["fold"]} widget @returns {View<Widgets["fold"]>} */
function fold(use, { id, label }) {
  const heading = html("summary", {}, label);
  const contents = html("div", { className: "column" });
  const element = html("details", {}, heading, contents);
  heading.onclick = () => use(id, { switch: !element.open });
  return {
    element,
    update({ isOpen, children }) {
      assign(element, { open: isOpen });
      showWidgets(contents, children, use);
    },
  };
}

/** @type {{ [Kind in keyof Widgets]: (use: UseControl, widget: Widgets[Kind]) => View<Widgets[Kind]> }} */
const VIEWS = {
  ...{ text, figure, hint, link, progress, table, graph, bits },
  ...{ button, switch: toggle, choice, slider, number, field },
  ...{ row, fold },
};

/** What a widget is known by from one status to the next. A row goes by its first control. @param {Widget} widget */
function keyOf(widget) {
  const control = widget.kind === "row" ? widget.children.find((child) => "id" in child) : widget;
  return `${widget.kind} ${control && "id" in control ? control.id : ""}`;
}

/** @param {Element} parent @param {Widget[]} widgets @param {UseControl} use */
function showWidgets(parent, widgets, use) {
  showList(parent, widgets, keyOf, (widget) => VIEWS[widget.kind](use, /** @type {never} */ (widget)));
}

/** The element that had the keyboard's focus before a panel took it. @type {Element | null} */
let opener = null;

/** @param {Panel | null} panel @param {UseControl} use */
function showPanel(panel, use) {
  const element = find("#panel", HTMLElement);
  const contents = find("#panel > .column", HTMLElement);
  const title = panel?.title ?? "";
  const hasChanged = title !== find("#panel h2", HTMLElement).textContent;
  const hadFocus = element.contains(document.activeElement);
  setText("#panel h2", title);
  assign(element, { hidden: !panel });
  element.classList.toggle("wide", panel?.isWide ?? false);
  element.classList.toggle("steady", panel?.isSteady ?? false);
  showWidgets(find("#close", HTMLElement), panel?.close ?? [], use);
  showWidgets(contents, panel?.widgets ?? [], use);
  if (hasChanged && panel) {
    if (!hadFocus) opener = document.activeElement;
    contents.scrollTop = 0;
    // Tab then starts in the panel. The keys for the scene still work.
    element.focus({ preventScroll: true });
  } else if (hasChanged && hadFocus && opener instanceof HTMLButtonElement) {
    opener.focus();
  }
}

/** @param {Interface} parts @param {UseControl} use */
export function showPanels({ toolbar, summary, panel, card, hints, problems, news }, use) {
  showPanel(panel, use);
  for (const [id, widgets] of Object.entries({ toolbar, summary, card, hints, problem: problems, news })) {
    showWidgets(find(`#${id}`, HTMLElement), widgets, use);
  }
}
