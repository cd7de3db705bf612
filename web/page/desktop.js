// The keyboard and the mouse. Whatever has Ctrl, Cmd or Alt stays the browser's.

import { isOnAPanel } from "./dom.js";

/** @import { Input, Status } from "./messages.js" */

/** The pixels of a line and of a page of the wheel's. */
const WHEEL_UNITS = [1, 100 / 3, 600];

/** @param {(input: Input) => void} send @param {() => Status | undefined} status */
export function followKeys(send, status) {
  const isForAField = (/** @type {Event} */ { target }) =>
    target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  /** @param {KeyboardEvent} event */
  const key = (event) => {
    const { code, key, repeat, shiftKey, target, type } = event;
    const isDown = type === "keydown";
    const pressesAButton = target instanceof HTMLButtonElement && code === "Space";
    // macOS does not tell of the keys that are let go while Cmd is held.
    if (event.metaKey) return send({ kind: "blur" });
    if (isDown && (event.ctrlKey || event.altKey || isForAField(event) || pressesAButton)) return;
    const isTyped = status()?.isTyping && (key.length === 1 || key === "Tab");
    if (isDown && (isTyped || /^(Key|Arrow|Space|Home)/.test(code))) event.preventDefault();
    send({ kind: "key", code, key, isDown, isRepeat: repeat, hasShift: shiftKey });
  };
  addEventListener("keydown", key);
  addEventListener("keyup", key);
  addEventListener("blur", () => send({ kind: "blur" }));
  addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text");
    if (text && !isForAField(event)) send({ kind: "paste", text });
  });
  document.addEventListener("pointerlockchange", () => {
    send({ kind: "mouse", isTaken: document.pointerLockElement !== null });
  });
}

/** @param {HTMLCanvasElement} canvas @param {(input: Input) => void} send @param {() => Status | undefined} status */
export function followMouse(canvas, send, status) {
  const isTaken = () => document.pointerLockElement === canvas;
  /** @param {PointerEvent} event */
  const press = ({ pointerType, pointerId, clientX: x, clientY: y, button, type }) => {
    const [now, isDown] = [status(), type === "pointerdown"];
    if (pointerType !== "mouse" || !now) return;
    const drags = !isOnAPanel(now, x, y);
    if (!isTaken()) send({ kind: "point", at: [x, y] });
    send({ kind: "press", at: [x, y], button, isDown, drags });
    if (!isDown || isTaken()) return;
    const steers = now.mode === "fly" || now.mode === "walk";
    // A browser refuses for a moment after Esc, and the next click then works.
    if (drags && steers && now.selection !== "picking") Promise.resolve(canvas.requestPointerLock()).catch(() => {});
    else canvas.setPointerCapture(pointerId);
  };
  canvas.addEventListener("pointerdown", press);
  canvas.addEventListener("pointerup", press);
  canvas.addEventListener("pointermove", ({ pointerType, clientX, clientY, movementX, movementY }) => {
    if (pointerType !== "mouse") return;
    send(isTaken() ? { kind: "look", by: [movementX, movementY] } : { kind: "point", at: [clientX, clientY] });
  });
  canvas.addEventListener("pointerleave", () => send({ kind: "leave" }));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    send({ kind: "wheel", pixels: -Math.round(event.deltaY * WHEEL_UNITS[event.deltaMode]) });
  });
}
