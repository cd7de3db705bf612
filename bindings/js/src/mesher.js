// The engine's path: one padded chunk at a time, into reused buffers.

import { arrayType, checkLength, flag, integers, layout, object } from "./arguments.js";
import { cast, triangles } from "./arrays.js";
import { Instance, Slot } from "./instance.js";

/** @import * as api from "./api.js" */
/** @import { Layout } from "./arguments.js" */

const BYTE_TYPES = [Uint8Array, Uint8ClampedArray];
const ID_TYPES = [...BYTE_TYPES, Uint16Array];

/** Numbered as in `wasm/mesher.rs`, where 0 is opaque. */
const KINDS = /** @type {const} */ ({ air: 1, translucent: 2, custom: 3 });

/** @type {Instance | undefined} */
let shared;

/** @type {FinalizationRegistry<number>} */
const unfreed = new FinalizationRegistry((state) => shared?.exports.mesher_free(state));

/** @implements {api.Mesher} */
export class Mesher {
  #instance = (shared ??= new Instance());
  /** The address of its Rust half, or 0 once that is freed. */
  #state;
  #copyQuads = reusingBuffers();
  #copyTriangles = reusingBuffers();

  /** @param {api.MesherOptions} options */
  constructor(options = {}) {
    const ao = flag("ao", object(options).ao);
    this.#instance.write(Slot.rule, tableOfKinds(options));
    this.#state = this.#instance.exports.mesher_new(this.#instance.inputs, ao);
    unfreed.register(this, this.#state, this);
  }

  /**
   * @param {api.ChunkIds} ids
   * @param {api.ChunkOptions} options
   * @returns {api.ChunkMesh}
   */
  mesh(ids, options) {
    const idBytes = arrayType("ids", ids, ID_TYPES).BYTES_PER_ELEMENT;
    const box = layout(object(options));
    const { light } = options;
    const isExact = options.strides === undefined;
    const instance = this.#instance;
    const { exports, inputs } = instance;
    instance.write(Slot.layout, new Uint32Array([...box.size, ...box.strides]));
    instance.call(() => exports.chunk_check(inputs));
    checkLength("ids", ids, box, isExact);
    if (light !== undefined) {
      arrayType("light", light, BYTE_TYPES);
      checkLength("light", light, box, isExact);
    }

    // A window into a large array spans far more than its own voxels.
    const [x, y, z] = box.size;
    const isWindow = box.span > 16 * x * y * z;
    /** @param {api.ChunkIds} array */
    const used = (array) => (isWindow ? gather(array, box) : array.subarray(0, box.span));
    if (isWindow) instance.write(Slot.layout, new Uint32Array([x, y, z, 1, x * z, x]));
    instance.write(Slot.ids, used(ids));
    if (light) instance.write(Slot.light, used(light));

    const arrays = instance.call(() => exports.mesher_mesh(this.#live(), inputs, idBytes, !!light), this.#copyQuads);
    return {
      quads: cast(Uint32Array, arrays[0]),
      groups: cast(Uint32Array, arrays[1]),
      light: arrays[2],
      custom: cast(Uint16Array, arrays[3]),
    };
  }

  triangles() {
    const instance = this.#instance;
    const arrays = instance.call(() => instance.exports.mesher_triangles(this.#live()), this.#copyTriangles);
    return { opaque: litTriangles(arrays), translucent: litTriangles(arrays.slice(7)) };
  }

  free() {
    if (!unfreed.unregister(this)) return;
    this.#instance.exports.mesher_free(this.#state);
    this.#state = 0;
    this.#copyQuads = this.#copyTriangles = reusingBuffers();
  }

  #live() {
    if (!this.#state) throw new Error("this Mesher has been freed");
    return this.#state;
  }
}

/** @param {Uint8Array<ArrayBuffer>[]} arrays */
function litTriangles(arrays) {
  return Object.assign(triangles(Uint32Array, arrays), { light: cast(Uint32Array, arrays[6]) });
}

/** @param {api.MesherOptions} options */
function tableOfKinds(options) {
  const table = new Uint8Array(1 << 16);
  table[0] = KINDS.air;
  for (const name of /** @type {(keyof typeof KINDS)[]} */ (Object.keys(KINDS))) {
    for (const id of integers(name, options[name] ?? [], 0, 0xffff)) {
      if (id === 0) continue;
      if (table[id] && table[id] !== KINDS[name]) throw new RangeError(`${name} holds ${id}, and so does another list`);
      table[id] = KINDS[name];
    }
  }
  return table;
}

/**
 * Keeps a buffer for each of a call's arrays. One that has been transferred is empty, and is replaced.
 * @returns {import("./instance.js").Copier}
 */
function reusingBuffers() {
  /** @type {ArrayBuffer[]} */
  const buffers = [];
  return (bytes, place) => {
    const room = buffers[place]?.byteLength ?? 0;
    if (room === 0 || room < bytes.length) buffers[place] = new ArrayBuffer(Math.max(bytes.length, 2 * room));
    const copy = new Uint8Array(buffers[place], 0, bytes.length);
    copy.set(bytes);
    return copy;
  };
}

/**
 * The voxels alone, with x running fastest and y slowest.
 * @param {api.ChunkIds} array
 * @param {Layout} layout
 */
function gather(array, { size: [width, height, depth], strides: [alongX, alongY, alongZ] }) {
  const voxels = new (array.BYTES_PER_ELEMENT === 1 ? Uint8Array : Uint16Array)(width * height * depth);
  for (let y = 0, to = 0; y < height; y++) {
    for (let z = 0; z < depth; z++) {
      for (let x = 0, from = y * alongY + z * alongZ; x < width; x++, from += alongX) voxels[to++] = array[from];
    }
  }
  return voxels;
}
