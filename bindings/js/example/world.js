// The chunks around the player: it makes them, edits them, has them meshed and drops them again.

import { BlockTable, Lighter } from "bitvox";
import * as THREE from "three";

import { BLOCKS, LEVELS, SIDE, SIZE, generate } from "./blocks.js";

/** How far chunks are drawn, in chunks. */
export const RADIUS = 5;
/** The most chunks in one message to the Worker. The chunks that an edit touches fit in one, and so change together. */
const BATCH = 12;

export const table = new BlockTable(BLOCKS);

/** @typedef {import("bitvox").StoredChunk & { isEdited?: boolean, boxes?: Float32Array }} Chunk */
/** @typedef {{ place: number[], isDirty: boolean }} View A chunk that is in sight. */
/** @typedef {{ show(place: number[], passes: Uint32Array[]): void, hide(place: number[]): void }} Display */

export class World {
  /** @type {Map<string, { place: number[], chunk: Chunk }>} */
  #chunks = new Map();
  /** @type {Map<string, View>} */
  #views = new Map();
  /**
   * The views that the Worker is meshing, or nothing while it is idle. There is one batch at a time, so an old mesh can
   * never arrive after a newer one. The Worker starts busy, and replies once it has loaded.
   * @type {View[] | undefined}
   */
  #batch = [];
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name: import.meta.resolve("bitvox") });
  #centre = [0, 0];

  /** @param {Display} display */
  constructor(display) {
    this.display = display;
    this.#worker.onmessage = ({ data: meshes }) => {
      this.#batch?.forEach((view, n) => {
        if (this.#views.get(String(view.place)) === view) display.show(view.place, meshes[n]);
      });
      this.#batch = undefined;
      this.#sendBatch();
    };
  }

  get isMeshing() {
    return this.#batch !== undefined;
  }

  /** The chunk at a position in chunks, which is made on first use. @param {number[]} place */
  chunkAt(place) {
    const entry = this.#chunks.get(String(place)) ?? { place, chunk: generate(place[0], place[1], place[2]) };
    this.#chunks.set(String(place), entry);
    return /** @type {Chunk} */ (entry.chunk);
  }

  /** @param {number[]} voxel */
  get(...voxel) {
    const chunk = this.chunkAt(voxel.map((at) => Math.floor(at / SIDE)));
    return "ids" in chunk ? chunk.ids[indexOf(voxel)] : "id" in chunk ? chunk.id : 0;
  }

  /** @type {(voxel: number[], id: number) => void} */
  set(voxel, id) {
    const place = voxel.map((at) => Math.floor(at / SIDE));
    if (place[1] < 0 || place[1] >= LEVELS) return;
    const old = this.chunkAt(place);
    const ids = "ids" in old ? old.ids : new Uint8Array(SIDE ** 3).fill(this.get(...voxel));
    ids[indexOf(voxel)] = id;
    this.#chunks.set(String(place), { place, chunk: { ids, size: SIZE, isEdited: true } });
    for (const dirty of Lighter.dirtyChunks(voxel, SIZE, 0)) {
      const view = this.#views.get(String(dirty));
      if (view) view.isDirty = true;
    }
    this.#sendBatch();
  }

  /** The boxes that a body within `region` could collide with. @param {THREE.Box3} region */
  *obstacles(region) {
    const [low, high] = [region.min, region.max].map((corner) => corner.clone().divideScalar(SIDE).floor().toArray());
    for (const place of placesIn(low, high)) {
      const chunk = this.chunkAt(place);
      const boxes = (chunk.boxes ??= table.collisionBoxes(chunk));
      const origin = new THREE.Vector3().fromArray(place).multiplyScalar(SIDE);
      for (let first = 0; first < boxes.length; first += 6) {
        const box = new THREE.Box3().setFromArray(boxes.subarray(first, first + 6)).translate(origin);
        if (box.intersectsBox(region)) yield box;
      }
    }
  }

  /** Streams chunks in and out around a position. Edited chunks are kept. @param {THREE.Vector3} position */
  follow(position) {
    const [x, z] = (this.#centre = [position.x / SIDE - 0.5, position.z / SIDE - 0.5]);
    const low = [Math.floor(x) - RADIUS, 0, Math.floor(z) - RADIUS];
    for (const place of placesIn(low, [Math.ceil(x) + RADIUS, LEVELS - 1, Math.ceil(z) + RADIUS])) {
      if (this.#distance(place) < RADIUS && !this.#views.has(String(place)))
        this.#views.set(String(place), { place, isDirty: true });
    }
    for (const [key, { place }] of this.#views) {
      if (this.#distance(place) > RADIUS + 1 && this.#views.delete(key)) this.display.hide(place);
    }
    for (const [key, { place, chunk }] of this.#chunks) {
      if (this.#distance(place) > RADIUS + 3 && !chunk.isEdited) this.#chunks.delete(key);
    }
    this.#sendBatch();
  }

  /** @param {number[]} place */
  #distance([x, , z]) {
    return Math.hypot(x - this.#centre[0], z - this.#centre[1]);
  }

  /** Sends the nearest dirty chunks to the Worker, with the neighbours that their light and meshes depend on. */
  #sendBatch() {
    const dirty = [...this.#views.values()].filter((view) => view.isDirty);
    if (this.isMeshing || dirty.length === 0) return;
    this.#batch = dirty.sort((a, b) => this.#distance(a.place) - this.#distance(b.place)).slice(0, BATCH);
    const chunks = new Map();
    for (const view of this.#batch) {
      const [x, y, z] = view.place;
      for (const place of placesIn([x - 1, y - 1, z - 1], [x + 1, LEVELS - 1, z + 1]))
        chunks.set(String(place), this.chunkAt(place));
      view.isDirty = false;
    }
    this.#worker.postMessage({ places: this.#batch.map((view) => view.place), chunks });
  }
}

/** The index of a voxel of the world in its chunk's ids. @param {number[]} voxel */
function indexOf(voxel) {
  const [x, y, z] = voxel.map((at) => at & (SIDE - 1));
  return x + SIDE * (y + SIDE * z);
}

/** @type {(low: number[], high: number[]) => Generator<number[]>} */
function* placesIn(low, high) {
  for (let x = low[0]; x <= high[0]; x++) {
    for (let y = low[1]; y <= high[1]; y++) for (let z = low[2]; z <= high[2]; z++) yield [x, y, z];
  }
}
