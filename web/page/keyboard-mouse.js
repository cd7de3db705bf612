// Sends keyboard and mouse input to the viewer. Shortcuts with Ctrl, Cmd or Alt are left to the browser.

import { WheelMeter } from "./wheel.js";

/** @import { Input, Pair, Status } from "./messages.js" */

/** A press that moves this many CSS pixels is a drag, not a click. `src/app/pointer.rs` has the same. */
const DRAG_THRESHOLD = 6;
/** The elements that take every key but Escape. */
const TEXT_CONTROLS = "input:not([type=checkbox], [type=radio], [type=range]), select, textarea";

/** Whether the browser has pointer lock, and allows it in this page. An iPad has none. */
let hasPointerLock = "requestPointerLock" in Element.prototype;

export function canLockPointer() {
  return hasPointerLock;
}

/** @param {() => void} changed Is called when the answer of `canLockPointer` may have changed. */
export function listenToPointerLock(changed) {
  let hasLocked = false;
  document.addEventListener("pointerlockchange", () => (hasLocked = true));
  document.addEventListener("pointerlockerror", () => {
    // A browser that allows the lock still refuses it for a moment after Esc.
    hasPointerLock = hasLocked;
    changed();
  });
}

/** Whether the element that has the focus uses a key itself. @param {KeyboardEvent} event */
function isForControl({ target, code }) {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog")) return true;
  if (target.matches(TEXT_CONTROLS)) return code !== "Escape";
  if (target.matches("[type=radio], [type=range]") && /^(Arrow|Home)/.test(code)) return true;
  return target.matches("button, input, summary, a") && /^Space$|Enter$/.test(code);
}

/** @param {(input: Input) => void} send */
export function listenToKeys(send) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const { code, key, repeat, shiftKey, type } = event;
    const isDown = type === "keydown";
    // macOS does not report the keys that are released while Cmd is held.
    if (event.metaKey) return send({ kind: "blur" });
    // A release always reaches the viewer, so that no key stays held.
    if (isDown && (event.ctrlKey || event.altKey || isForControl(event))) return;
    if (isDown && /^(Key|Arrow|Space|Home|Slash|Backspace|F1$)/.test(code)) event.preventDefault();
    send({ kind: "key", code, key, isDown, isRepeat: repeat, hasShift: shiftKey });
  };
  addEventListener("keydown", onKey);
  addEventListener("keyup", onKey);
  addEventListener("blur", () => send({ kind: "blur" }));
  addEventListener("paste", ({ clipboardData, target }) => {
    const text = clipboardData?.getData("text");
    const isForField = target instanceof Element && target.matches(TEXT_CONTROLS);
    if (text && !isForField) send({ kind: "paste", text });
  });
  // A control that has been clicked gives the keyboard back to the scene. Otherwise Space would press it again.
  addEventListener("click", ({ detail }) => {
    const focused = document.activeElement;
    if (detail > 0 && focused instanceof HTMLElement && !focused.matches(TEXT_CONTROLS)) focused.blur();
  });
  document.addEventListener("pointerlockchange", () => {
    send({ kind: "mouse", isCaptured: document.pointerLockElement !== null });
  });
}

/** @param {HTMLCanvasElement} canvas @param {(input: Input) => void} send @param {() => Status | undefined} status */
export function listenToMouse(canvas, send, status) {
  const isCaptured = () => document.pointerLockElement === canvas;
  /** Where the left button went down, for as long as the press may be a click. @type {Pair | undefined} */
  let clickStart;
  canvas.addEventListener("pointerdown", ({ pointerType, pointerId, clientX, clientY, button }) => {
    if (pointerType !== "mouse") return;
    clickStart = undefined;
    if (!isCaptured()) {
      canvas.setPointerCapture(pointerId);
      send({ kind: "point", at: [clientX, clientY] });
      if (button === 0) clickStart = [clientX, clientY];
    }
    send({ kind: "press", button, isDown: true });
  });
  canvas.addEventListener("pointerup", ({ pointerType, button }) => {
    if (pointerType !== "mouse") return;
    send({ kind: "press", button, isDown: false });
    // A browser locks the pointer only during a click, so the viewer's worker cannot ask for it.
    if (clickStart && status()?.clickCapturesMouse) Promise.resolve(canvas.requestPointerLock()).catch(() => {});
    clickStart = undefined;
  });
  canvas.addEventListener("pointermove", ({ pointerType, clientX, clientY, movementX, movementY }) => {
    if (pointerType !== "mouse") return;
    if (isCaptured()) return send({ kind: "look", by: [movementX, movementY] });
    send({ kind: "point", at: [clientX, clientY] });
    const moved = clickStart ? Math.hypot(clientX - clickStart[0], clientY - clickStart[1]) : 0;
    if (moved >= DRAG_THRESHOLD) clickStart = undefined;
  });
  canvas.addEventListener("pointerleave", () => send({ kind: "leave" }));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  const wheel = new WheelMeter();
  canvas.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    send({ kind: "wheel", ...wheel.measure(event) });
  });
}
