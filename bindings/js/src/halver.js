// Halves stored chunks, for coarser levels of detail.

import { checkFields, typeName } from "./arguments.js";
import { cast } from "./arrays.js";
import { BlockTable } from "./blocks.js";
import { writeBox, writeChunk } from "./chunks.js";
import { Handle } from "./handle.js";
import { Slot, sharedInstance } from "./instance.js";
import { MESHER_OPTIONS, tableOfKinds } from "./kinds.js";

/** @import * as api from "./api.js" */

/** @implements {api.Halver} */
export class Halver {
  #instance = sharedInstance();
  #handle;

  /** @param {api.BlockTable | api.Kinds} blocks */
  constructor(blocks = {}) {
    const { exports, inputs } = this.#instance;
    let table = 0;
    if (blocks instanceof BlockTable) {
      table = Handle.ofArgument("blocks", blocks, "BlockTable").address;
    } else if (typeName(blocks) === "Object") {
      const kinds = checkFields("blocks", /** @type {api.Kinds} */ (blocks), MESHER_OPTIONS);
      this.#instance.write(Slot.kinds, tableOfKinds(kinds));
    } else {
      const choices = "new BlockTable([...]), or lists of ids such as { translucent: [9] }";
      throw new TypeError(`blocks is of type ${typeName(blocks)}, but must be ${choices}`);
    }
    this.#handle = new Handle("Halver", exports.halver_new(inputs, table), exports.halver_free);
  }

  /** @param {api.StoredChunk} chunk */
  halve(chunk) {
    writeChunk(chunk);
    return coarseChunk(this.#run(false));
  }

  /** @param {api.ChunkAt} chunkAt */
  halveEight(chunkAt) {
    writeBox(chunkAt, [0, 0, 0], [1, 1, 1]);
    const arrays = this.#run(true);
    return arrays.length ? coarseChunk(arrays) : undefined;
  }

  free() {
    this.#handle.free();
  }

  /** @param {boolean} hasEight */
  #run(hasEight) {
    const { exports, inputs } = this.#instance;
    return this.#instance.call(() => exports.halver_halve(this.#handle.address, inputs, hasEight));
  }
}

/**
 * @param {Uint8Array<ArrayBuffer>[]} arrays
 * @returns {api.CoarseChunk}
 */
function coarseChunk([size, ids]) {
  const [width, height, depth] = cast(Uint32Array, size);
  return { ids: cast(Uint16Array, ids), size: [width, height, depth], strides: [1, width * depth, width] };
}
