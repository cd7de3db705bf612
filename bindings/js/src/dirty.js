// Lists the chunks that an edit makes dirty.

import { checkInteger, checkIntegerTriple } from "./arguments.js";
import { cast } from "./arrays.js";
import { MAX_SIDE } from "./chunks.js";
import { Slot, sharedInstance } from "./instance.js";

/** @import * as api from "./api.js" */

/** The most chunks that may lie above one that is lit, as `Lighter::MAX_CHUNKS_ABOVE` has it. */
export const MAX_CHUNKS_ABOVE = 4096;

/** @type {typeof api.dirtyChunks} */
export const dirtyChunks = (voxel, chunkSize, reach = 1) => {
  writeEdit(voxel, chunkSize);
  checkInteger("reach", reach, 0, MAX_SIDE);
  const { exports, inputs } = sharedInstance();
  return positions(() => exports.dirty_meshes(inputs, reach));
};

/** @type {typeof api.Lighter.dirtyChunks} */
export const dirtyLight = (voxel, chunkSize, bottom) => {
  const [, y, , , height] = writeEdit(voxel, chunkSize);
  checkInteger("bottom", bottom, Math.max(y - MAX_CHUNKS_ABOVE * height, -(2 ** 31)), 2 ** 31 - 1);
  const { exports, inputs } = sharedInstance();
  return positions(() => exports.dirty_light(inputs, bottom));
};

/**
 * Copies the voxel and the size into WebAssembly memory, and returns their six numbers.
 * @param {api.Triple} voxel
 * @param {api.Triple} chunkSize
 */
function writeEdit(voxel, chunkSize) {
  const numbers = [...checkIntegerTriple("voxel", voxel), ...checkIntegerTriple("chunkSize", chunkSize, 1, MAX_SIDE)];
  sharedInstance().write(Slot.layout, new Int32Array(numbers));
  return numbers;
}

/**
 * @param {() => void} run
 * @returns {api.Position[]}
 */
function positions(run) {
  const flat = cast(Int32Array, sharedInstance().call(run)[0]);
  return Array.from({ length: flat.length / 3 }, (_, n) => [flat[3 * n], flat[3 * n + 1], flat[3 * n + 2]]);
}
