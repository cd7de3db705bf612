// Checks stored chunks, and copies them into WebAssembly memory for `wasm/chunks.rs`.
//
// Every chunk gets room for all its voxels, so Rust sees it with its own layout. A mesher reads only the layer of each
// neighbour that touches the chunk in the middle, so little more than that layer is copied.

import {
  checkArrayType,
  checkFunction,
  checkInteger,
  checkIntegers,
  checkIntegerTriple,
  checkLength,
  checkObject,
  locate,
  parseLayout,
} from "./arguments.js";
import { BYTE_TYPES, CHUNK_ID_TYPES, gather, isSparse } from "./arrays.js";
import { Slot, sharedInstance } from "./instance.js";

/** @import * as api from "./api.js" */

/**
 * @typedef {object} Chunk A chunk whose fields have been checked.
 * @property {number[]} offset
 * @property {number} storage
 * @property {number} number The bits of a paletted chunk, or the id of a uniform one.
 * @property {number[]} size
 * @property {number[]} strides
 * @property {api.ChunkIds} voxels The ids, or the bytes of the words.
 * @property {ArrayLike<number>} palette
 * @property {api.ChunkIds} light
 */

export const MAX_SIDE = 64;
/** How a chunk is stored. The numbers must match `storage` in `wasm/chunks.rs`. */
const Storage = { bytes: 1, words: 2, paletted: 3, uniform: 4 };
/** The number of words in a `Descriptor` in `wasm/chunks.rs`. */
const DESCRIPTOR_WORDS = 14;
const WORD_TYPES = [BigUint64Array, BigInt64Array, Uint32Array, Int32Array];
const NOTHING = new Uint8Array(0);
/** About how many bytes a block copy moves in the time that a loop copies one element. */
const BYTES_PER_LOOP_STEP = 64;

/**
 * Copies one chunk.
 * @param {api.StoredChunk} chunk
 */
export function writeChunk(chunk) {
  write([parseChunk(chunk, [0, 0, 0])], [0, 0, 0], [0, 0, 0], false);
}

/**
 * Copies the chunk at the offset (0, 0, 0), and the voxels of its neighbours that touch it.
 * @param {api.ChunkAt} chunkAt
 */
export function writeNeighbourhood(chunkAt) {
  const low = [-1, -1, -1];
  const high = [1, 1, 1];
  write(askForBox(chunkAt, low, high), low, high, true);
}

/**
 * Copies the whole of each chunk at the offsets from `low` to `high`.
 * @param {api.ChunkAt} chunkAt
 * @param {number[]} low
 * @param {number[]} high
 */
export function writeBox(chunkAt, low, high) {
  write(askForBox(chunkAt, low, high), low, high, false);
}

/**
 * Returns the checked chunk at an offset, or nothing if it is missing.
 * @param {api.ChunkAt} chunkAt
 * @param {number[]} offset
 */
export function askFor(chunkAt, offset) {
  const chunk = checkFunction("chunkAt", chunkAt)(offset[0], offset[1], offset[2]);
  if (chunk === undefined || chunk === null) return undefined;
  if (chunk instanceof Promise) {
    throw new TypeError(
      "chunkAt returned a Promise, but must return the chunk itself: load the chunks before the call",
    );
  }
  try {
    return parseChunk(chunk, offset);
  } catch (error) {
    throw locate(`the chunk at offset [${offset.join(", ")}]`, error);
  }
}

/**
 * Asks for every chunk before any is copied, because `chunkAt` may itself use the input buffers.
 * @param {api.ChunkAt} chunkAt
 * @param {number[]} low
 * @param {number[]} high
 */
function askForBox(chunkAt, low, high) {
  const chunks = [];
  for (let y = low[1]; y <= high[1]; y++) {
    for (let z = low[2]; z <= high[2]; z++) {
      for (let x = low[0]; x <= high[0]; x++) chunks.push(askFor(chunkAt, [x, y, z]));
    }
  }
  return chunks;
}

/**
 * @param {api.StoredChunk} stored
 * @param {number[]} offset
 * @returns {Chunk}
 */
function parseChunk(stored, offset) {
  const size = checkIntegerTriple("size", checkObject(stored, "the chunk").size, 1, MAX_SIDE);
  const [width, height, depth] = size;
  const compact = { size, strides: [1, width * depth, width], span: width * height * depth };
  /** @type {Chunk} */
  const chunk = {
    offset,
    storage: 0,
    number: 0,
    size,
    strides: compact.strides,
    voxels: NOTHING,
    palette: NOTHING,
    light: NOTHING,
  };
  let layout = compact;
  let isExact = true;
  /** @param {api.ChunkIds} array */
  const toCopy = (array) => {
    if (isSparse(layout)) return gather(array, layout);
    return array.length === layout.span ? array : array.subarray(0, layout.span);
  };

  if ("ids" in stored) {
    const idBytes = checkArrayType("ids", stored.ids, CHUNK_ID_TYPES).BYTES_PER_ELEMENT;
    // A chunk may have fields of the user's own, but this one would silently scramble its axes.
    if (stored.strides === undefined && "stride" in stored) {
      throw new TypeError("the chunk has the field stride, but its layout must be named strides");
    }
    layout = parseLayout({ size, strides: stored.strides });
    isExact = stored.strides === undefined;
    checkLength("ids", stored.ids, layout, isExact);
    chunk.storage = idBytes === 1 ? Storage.bytes : Storage.words;
    chunk.voxels = toCopy(stored.ids);
    if (!isSparse(layout)) chunk.strides = layout.strides;
  } else if ("palette" in stored) {
    const { palette, words } = stored;
    checkArrayType("words", words, WORD_TYPES);
    chunk.storage = Storage.paletted;
    chunk.number = checkInteger("bits", stored.bits, 0, 16);
    chunk.palette = palette instanceof Uint16Array ? palette : checkIntegers("palette", palette, 0, 0xffff);
    // Rust reports words that are too short.
    const byteLength = 8 * Math.min(Math.floor(words.byteLength / 8), wordsOf(compact.span, chunk.number, Math.ceil));
    if (byteLength) chunk.voxels = new Uint8Array(words.buffer, words.byteOffset, byteLength);
  } else if ("id" in stored) {
    chunk.storage = Storage.uniform;
    chunk.number = checkInteger("id", stored.id, 0, 0xffff);
  } else {
    throw new TypeError("a chunk must have one of ids, palette and id");
  }

  if (stored.light !== undefined) {
    checkArrayType("light", stored.light, BYTE_TYPES);
    checkLength("light", stored.light, layout, isExact);
    chunk.light = toCopy(stored.light);
  }
  return chunk;
}

/**
 * The number of 64-bit words that so many palette indices take.
 * @param {number} indices
 * @param {number} bits
 * @param {(words: number) => number} round
 */
function wordsOf(indices, bits, round) {
  return bits ? round(indices / Math.floor(64 / bits)) : 0;
}

/**
 * @param {(Chunk | undefined)[]} chunks x runs fastest, then z, then y.
 * @param {number[]} low The offset of the first chunk.
 * @param {number[]} high The offset of the last chunk.
 * @param {boolean} isForMesh Whether only the voxels that touch the chunk at (0, 0, 0) will be read.
 */
function write(chunks, low, high, isForMesh) {
  const instance = sharedInstance();
  const box = wordsIn(instance.reserve(Slot.layout, 24));
  for (let axis = 0; axis < 3; axis++) {
    box[axis] = low[axis];
    box[3 + axis] = high[axis] - low[axis] + 1;
  }

  let totalBytes = 0;
  for (const chunk of chunks) {
    if (chunk)
      totalBytes += aligned(chunk.voxels.byteLength) + aligned(2 * chunk.palette.length) + aligned(chunk.light.length);
  }
  // Reserving may grow the memory, which invalidates views. So reserve both buffers before keeping a view of either.
  const descriptorBytes = 4 * DESCRIPTOR_WORDS * chunks.length;
  instance.reserve(Slot.chunks, descriptorBytes);
  const bytes = instance.reserve(Slot.ids, totalBytes);
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, totalBytes / 2);
  const descriptors = wordsIn(instance.reserve(Slot.chunks, descriptorBytes)).fill(0);

  let field = 0;
  let end = 0;
  /**
   * Describes the next array, and returns the index of its first byte.
   * @param {number} byteLength
   */
  const place = (byteLength) => {
    const start = end;
    descriptors[field++] = start;
    descriptors[field++] = start + byteLength;
    end += aligned(byteLength);
    return start;
  };
  for (const chunk of chunks) {
    if (!chunk) {
      field += DESCRIPTOR_WORDS;
      continue;
    }
    descriptors[field++] = chunk.storage;
    descriptors[field++] = chunk.number;
    for (const side of chunk.size) descriptors[field++] = side;
    for (const stride of chunk.strides) descriptors[field++] = stride;
    const voxelsStart = place(chunk.voxels.byteLength);
    const paletteStart = place(2 * chunk.palette.length);
    const lightStart = place(chunk.light.length);

    const offset = isForMesh ? chunk.offset : [0, 0, 0];
    if (chunk.storage === Storage.bytes) copyTouching(chunk.voxels, chunk, offset, bytes, voxelsStart);
    if (chunk.storage === Storage.words) copyTouching(chunk.voxels, chunk, offset, halves, voxelsStart / 2);
    if (chunk.storage === Storage.paletted) {
      copyTouchingWords(chunk, offset[1], bytes, voxelsStart);
      halves.set(chunk.palette, paletteStart / 2);
    }
    if (chunk.light.length) copyTouching(chunk.light, chunk, offset, bytes, lightStart);
  }
}

/** @param {Uint8Array} bytes */
function wordsIn(bytes) {
  return new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
}

/** @param {number} byteLength */
function aligned(byteLength) {
  return (byteLength + 7) & ~7;
}

/**
 * Copies at least those elements of a chunk at `offset` that are in or touch the chunk at (0, 0, 0).
 * @param {api.ChunkIds} from
 * @param {Chunk} chunk
 * @param {number[]} offset
 * @param {Uint8Array | Uint16Array} to
 * @param {number} start The index in `to` of the chunk's first element.
 */
function copyTouching(from, { size, strides }, offset, to, start) {
  let first = 0;
  let last = 0;
  let count = 1;
  for (let axis = 0; axis < 3; axis++) {
    const farEnd = (size[axis] - 1) * strides[axis];
    if (offset[axis] < 0) first += farEnd;
    if (offset[axis] <= 0) last += farEnd;
    if (offset[axis] === 0) count *= size[axis];
  }
  const line = offset.indexOf(0);
  const isPointOrLine = line === offset.lastIndexOf(0);
  if (isPointOrLine && count * BYTES_PER_LOOP_STEP <= (last - first + 1) * from.BYTES_PER_ELEMENT) {
    for (let step = 0, at = first; step < count; step++, at += strides[line]) to[start + at] = from[at];
  } else if (first === last) {
    to[start + first] = from[first];
  } else {
    to.set(from.subarray(first, last + 1), start + first);
  }
}

/**
 * Copies the words of a paletted chunk, or only those of one layer if the chunk is above or below the one at (0, 0, 0).
 * @param {Chunk} chunk
 * @param {number} offsetY
 * @param {Uint8Array} to
 * @param {number} start The index in `to` of the chunk's first byte.
 */
function copyTouchingWords({ voxels, number: bits, size, strides }, offsetY, to, start) {
  const layer = strides[1];
  const first = offsetY < 0 ? 8 * wordsOf((size[1] - 1) * layer, bits, Math.floor) : 0;
  const end = offsetY > 0 ? 8 * wordsOf(layer, bits, Math.ceil) : voxels.length;
  if (first < voxels.length) to.set(voxels.subarray(first, end), start + first);
}
