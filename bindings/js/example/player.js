// The player's body: a box that walks, falls, swims and steps up slabs.

import * as THREE from "three";

import { WATER } from "./blocks.js";

const STEP_HEIGHT = 0.55;
/** The gap that the body keeps from every obstacle, so that rounding never puts it inside one. */
const SKIN = 0.001;
const AXES = /** @type {const} */ (["x", "y", "z"]);

export class Player {
  box = new THREE.Box3(new THREE.Vector3(-0.3, 0, -0.3), new THREE.Vector3(0.3, 1.8, 0.3));
  #climb = 0;
  #isOnGround = false;

  get eye() {
    return this.box.getCenter(new THREE.Vector3()).setY(this.box.max.y - 0.2);
  }

  /** @type {(world: import("./world.js").World, walk: THREE.Vector3, jumps: boolean, seconds: number) => void} */
  update(world, walk, jumps, seconds) {
    const isSwimming = world.get(...this.eye.setY(this.box.min.y + 0.1).floor()) === WATER;
    this.#climb = Math.max(this.#climb - 28 * seconds, isSwimming ? -2 : -40);
    if (jumps && (this.#isOnGround || isSwimming)) this.#climb = isSwimming ? 6 : 9;
    const obstacles = [...world.obstacles(this.box.clone().expandByScalar(2.5))];

    // Try the move both level and raised by a step, and keep whichever gets farther.
    const [level, raised] = [0, this.#isOnGround ? STEP_HEIGHT : 0].map((step) => {
      const box = this.box.clone();
      const rise = slide(box, "y", step, obstacles);
      const progress = Math.hypot(
        slide(box, "x", walk.x * seconds, obstacles),
        slide(box, "z", walk.z * seconds, obstacles),
      );
      slide(box, "y", -rise, obstacles);
      return { box, progress };
    });
    this.box = raised.progress > level.progress ? raised.box : level.box;

    const isStopped = slide(this.box, "y", this.#climb * seconds, obstacles) !== this.#climb * seconds;
    this.#isOnGround = isStopped && this.#climb < 0;
    if (isStopped) this.#climb = 0;
  }
}

/**
 * Moves a box along an axis until it meets an obstacle, and returns how far it has moved.
 * @type {(box: THREE.Box3, axis: "x" | "y" | "z", distance: number, obstacles: THREE.Box3[]) => number}
 */
function slide(box, axis, distance, obstacles) {
  for (const { min, max } of obstacles) {
    if (AXES.some((other) => other !== axis && (min[other] >= box.max[other] || max[other] <= box.min[other])))
      continue;
    if (min[axis] >= box.max[axis]) distance = Math.min(distance, min[axis] - box.max[axis] - SKIN);
    if (max[axis] <= box.min[axis]) distance = Math.max(distance, max[axis] - box.min[axis] + SKIN);
  }
  box.min[axis] += distance;
  box.max[axis] += distance;
  return distance;
}
