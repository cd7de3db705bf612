// Wraps an instance of the WebAssembly that is built from ../wasm. Arrays are copied in and out, so no view of the
// instance's memory outlives a call, and the memory may grow at any time.
//
// The WebAssembly is embedded in a JavaScript module as base64, and is compiled at first use. So there is no file for
// a bundler to miss, and no top-level await, during which a Worker would lose its first messages.

import base64 from "../dist/wasm.js";

/**
 * @typedef {object} Exports The Rust functions of the same names. `inputs`, `state` and `table` are addresses, and an
 *   optional address is 0 if it is absent.
 * @property {WebAssembly.Memory} memory
 * @property {() => number} inputs_new
 * @property {(inputs: number, slot: number, bytes: number) => number} inputs_reserve
 * @property {(inputs: number) => void} chunk_check
 * @property {(inputs: number, ao: boolean, watertight: boolean) => number} mesher_new
 * @property {(state: number, inputs: number, idBytes: number, hasLight: boolean) => void} mesher_mesh
 * @property {(state: number, inputs: number, wantsSkirts: boolean) => void} mesher_mesh_chunk
 * @property {(state: number) => void} mesher_clear
 * @property {(state: number) => void} mesher_triangles
 * @property {(state: number) => void} mesher_vertices
 * @property {(state: number) => void} mesher_free
 * @property {(quads: number) => void} indices_of_quads
 * @property {(inputs: number, idBytes: number, ao: boolean, watertight: boolean, ...spacing: number[]) => void} volume_mesh
 * @property {(inputs: number, blocks: number) => number} table_new
 * @property {(table: number) => void} table_corners
 * @property {(table: number, inputs: number) => void} table_unpack
 * @property {(table: number, inputs: number) => void} table_collision_boxes
 * @property {(table: number) => void} table_free
 * @property {(ao: boolean, hasSkirts: boolean) => number} block_mesher_new
 * @property {(state: number, inputs: number, table: number, lighter: number) => void} block_mesher_mesh
 * @property {(state: number) => void} block_mesher_free
 * @property {() => number} lighter_new
 * @property {() => number} lighter_reach
 * @property {(state: number, inputs: number, table: number, chunksAbove: number) => void} lighter_light
 * @property {(state: number) => void} lighter_free
 * @property {(state: number, x: number, y: number, z: number) => number} light_get
 * @property {(state: number, x: number, y: number, z: number, face: number) => void} light_corners
 * @property {(state: number) => void} light_all
 * @property {(inputs: number, reach: number) => void} dirty_meshes
 * @property {(inputs: number, bottom: number) => void} dirty_light
 * @property {(table: number, ...originDirectionAndReach: number[]) => void} ray_cast
 * @property {(inputs: number, table: number) => number} halver_new
 * @property {(state: number, inputs: number, hasEight: boolean) => void} halver_halve
 * @property {(state: number) => void} halver_free
 */

/** @typedef {(bytes: Uint8Array, index: number) => Uint8Array<ArrayBuffer>} Copier */

/** @typedef {(x: number, y: number, z: number) => number} IdAt */

/**
 * @typedef {object} Call A call of Rust that is in progress.
 * @property {Uint8Array<ArrayBuffer>[]} arrays
 * @property {Copier} copy
 * @property {IdAt | undefined} idAt
 * @property {unknown[]} errors
 */

/** The input buffers. The numbers must match `Slot` in `wasm/inputs.rs`. */
export const Slot = { layout: 0, ids: 1, light: 2, kinds: 3, chunks: 4 };

/** The id that stops any ray, since no table has it. */
const STOP_RAY = 0xffff;

/** @type {Copier} */
const copyToNewArray = (bytes) => bytes.slice();

/** @type {WebAssembly.Module | undefined} */
let compiled;

function compile() {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return new WebAssembly.Module(bytes);
}

/** @type {Instance | undefined} */
let shared;

/** The instance that everything but the meshing of volumes shares. */
export function sharedInstance() {
  return (shared ??= new Instance());
}

export class Instance {
  /** @type {Call} */
  #call = { arrays: [], copy: copyToNewArray, idAt: undefined, errors: [] };

  constructor() {
    // An exception that passed through Rust would skip its cleanup, so these callbacks record their errors.
    /** @type {Record<string, (...numbers: number[]) => number | void>} */
    const host = {
      take_array: (start, length) => {
        const { arrays, copy, errors } = this.#call;
        try {
          arrays.push(copy(this.#view(start, length), arrays.length));
        } catch (error) {
          errors.push(error);
        }
      },
      take_error: (start, length) => {
        this.#call.errors.push(new RangeError(new TextDecoder().decode(this.#view(start, length))));
      },
      voxel_at: (x, y, z) => {
        try {
          return this.#call.idAt?.(x, y, z);
        } catch (error) {
          this.#call.errors.push(error);
          return STOP_RAY;
        }
      },
    };
    const { exports } = new WebAssembly.Instance((compiled ??= compile()), { host });
    this.exports = /** @type {Exports} */ (/** @type {unknown} */ (exports));
    this.inputs = this.exports.inputs_new();
  }

  /**
   * Sets the length of one of the input buffers, and returns a view of it that is valid until the next call of Rust.
   * @param {number} slot
   * @param {number} byteLength
   */
  reserve(slot, byteLength) {
    const start = byteLength < 2 ** 31 && this.exports.inputs_reserve(this.inputs, slot, byteLength);
    if (!start) throw new RangeError(`WebAssembly has no room for an array of ${byteLength} bytes`);
    return this.#view(start, byteLength);
  }

  /**
   * Copies an array into one of the input buffers in WebAssembly memory.
   * @param {number} slot
   * @param {ArrayBufferView} array
   */
  write(slot, { buffer, byteOffset, byteLength }) {
    const bytes = this.reserve(slot, byteLength);
    if (byteLength) bytes.set(new Uint8Array(buffer, byteOffset, byteLength));
  }

  /**
   * Calls Rust through `run`, and returns a copy of each array that Rust sends back. Throws if Rust reports an error.
   * `idAt` answers Rust's questions about voxels, and may itself make calls.
   * @param {() => void} run
   * @param {Copier} copy
   * @param {IdAt} [idAt]
   */
  call(run, copy = copyToNewArray, idAt) {
    const outer = this.#call;
    /** @type {Call} */
    const call = { arrays: [], copy, idAt, errors: [] };
    this.#call = call;
    try {
      run();
      if (call.errors.length) throw call.errors[0];
      return call.arrays;
    } finally {
      this.#call = outer;
    }
  }

  /**
   * Returns a view of WebAssembly memory. Addresses past 2 GiB arrive as negative numbers, hence the `>>> 0`.
   * @param {number} start
   * @param {number} length
   */
  #view(start, length) {
    return new Uint8Array(this.exports.memory.buffer, start >>> 0, length >>> 0);
  }
}
