// Touch input: fingers on the scene, the on-screen joystick, and tooltips.

import { find, setText } from "./dom.js";

/** @import { Input } from "./messages.js" */

/** How far the joystick moves for full speed, in CSS pixels. Moving it farther boosts the speed. */
const STICK_RANGE = 32;
/** How long a finger must hold a button to see its tooltip, in milliseconds. */
const HOLD_TIME = 450;
const PHASES = /** @type {const} */ ([
  ["pointerdown", "down"],
  ["pointermove", "moved"],
  ["pointerup", "up"],
  ["pointercancel", "cancelled"],
]);

/** @param {HTMLCanvasElement} canvas @param {(input: Input) => void} send */
export function listenToFingers(canvas, send) {
  for (const [type, phase] of PHASES) {
    canvas.addEventListener(type, ({ pointerType, pointerId: id, clientX, clientY }) => {
      if (pointerType !== "mouse") send({ kind: "finger", id, phase, at: [clientX, clientY] });
    });
  }
}

/** @param {(input: Input) => void} send */
export function listenToStick(send) {
  const stick = find("#stick", HTMLElement);
  const knob = find("#stick div", HTMLElement);
  const jump = find("#jump", HTMLElement);
  const motion = { right: 0, up: 0, forward: 0 };
  /** @param {Partial<typeof motion>} change */
  const move = (change) => send({ kind: "stick", ...Object.assign(motion, change) });
  /** @param {number} x @param {number} y */
  const push = (x, y) => {
    const shown = Math.min(1, STICK_RANGE / Math.hypot(x, y));
    knob.style.translate = `${x * shown}px ${y * shown}px`;
    move({ right: x / STICK_RANGE, forward: -y / STICK_RANGE });
  };
  /** @param {PointerEvent} event */
  const onPointer = ({ clientX, clientY, pointerId, type }) => {
    if (type === "pointerdown") stick.setPointerCapture(pointerId);
    const { x, y, width, height } = stick.getBoundingClientRect();
    if (stick.hasPointerCapture(pointerId)) push(clientX - x - width / 2, clientY - y - height / 2);
  };
  stick.onpointerdown = stick.onpointermove = onPointer;
  stick.onlostpointercapture = () => push(0, 0);
  jump.onpointerdown = () => move({ up: 1 });
  jump.onpointerleave = () => move({ up: 0 });
}

/** A touch screen has no hovering. There, tapping a figure or holding a button shows its tooltip until the next touch. */
export function listenForTooltips() {
  let timer = 0;
  let isHeld = false;
  addEventListener("pointerdown", ({ pointerType, target }) => {
    setText("#tooltip", "");
    isHeld = false;
    const owner = target instanceof Element ? target.closest("[title]:not([title=''])") : null;
    if (pointerType === "mouse" || !(owner instanceof HTMLElement)) return;
    if (owner instanceof HTMLButtonElement) {
      timer = setTimeout(() => {
        isHeld = true;
        setText("#tooltip", owner.title);
      }, HOLD_TIME);
    } else if (!owner.querySelector(".help")) {
      setText("#tooltip", owner.title);
    }
  });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => clearTimeout(timer));
  // Holding a button does not press it.
  addEventListener("click", (event) => isHeld && event.detail > 0 && event.stopPropagation(), { capture: true });
}
