// Sky light and block light. A chunk's light stays in WebAssembly memory, where the block mesher reads it.

import { checkInteger, checkIntegerTriple, checkNoOptions } from "./arguments.js";
import { askFor, writeBox } from "./chunks.js";
import { MAX_CHUNKS_ABOVE, dirtyLight } from "./dirty.js";
import { Handle } from "./handle.js";
import { sharedInstance } from "./instance.js";

/** @import * as api from "./api.js" */

/** @implements {api.Lighter} */
export class Lighter {
  #instance = sharedInstance();
  #handle = new Handle("Lighter", this.#instance.exports.lighter_new(), this.#instance.exports.lighter_free);
  #light = new ChunkLight(this.#handle);

  /** @param {undefined} [options] */
  constructor(options) {
    checkNoOptions("new Lighter", options);
  }

  /** @type {typeof api.Lighter.dirtyChunks} */
  static dirtyChunks(voxel, chunkSize, bottom) {
    return dirtyLight(voxel, chunkSize, bottom);
  }

  /** @type {api.Lighter["lightChunk"]} */
  lightChunk(table, chunksAbove, chunkAt) {
    const tableHandle = Handle.ofArgument("table", table, "BlockTable");
    checkInteger("chunksAbove", chunksAbove, 0, MAX_CHUNKS_ABOVE);
    const { exports, inputs } = this.#instance;
    const size = askFor(chunkAt, [0, 0, 0])?.size;
    const [x, y, z] = size?.map((side) => Math.ceil(exports.lighter_reach() / side)) ?? [0, 0, 0];
    writeBox(chunkAt, [0 - x, 0 - y, 0 - z], [x, size ? chunksAbove : 0, z]);
    this.#instance.call(() => exports.lighter_light(this.#handle.address, inputs, tableHandle.address, chunksAbove));
    return this.#light;
  }

  free() {
    this.#handle.free();
  }
}

/** @implements {api.ChunkLight} */
class ChunkLight {
  #instance = sharedInstance();
  #lighter;

  /** @param {Handle} lighter */
  constructor(lighter) {
    this.#lighter = lighter;
    lighter.attach(this, "ChunkLight");
  }

  /** @param {api.Triple} voxel */
  get(voxel) {
    const [x, y, z] = checkIntegerTriple("voxel", voxel);
    const both = this.#instance.exports.light_get(this.#lighter.address, x, y, z);
    return { sky: both & 255, block: both >> 8 };
  }

  /** @type {api.ChunkLight["corners"]} */
  corners(cell, face) {
    const [x, y, z] = checkIntegerTriple("cell", cell);
    checkInteger("face", face, 0, 5);
    const [bytes] = this.#instance.call(() =>
      this.#instance.exports.light_corners(this.#lighter.address, x, y, z, face),
    );
    return [0, 2, 4, 6].map((first) => ({ sky: bytes[first], block: bytes[first + 1] }));
  }

  toArray() {
    return this.#instance.call(() => this.#instance.exports.light_all(this.#lighter.address))[0];
  }
}
