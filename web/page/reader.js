// Reads parts of the user's files, and a site's data files (pieces), in a worker. Every file read is slow in a browser,
// even a read of a few bytes, so small reads are served from a cache of blocks.

import { downloadPiece } from "./pieces.js";

/** The size of a cached block, in bytes. */
const BLOCK_SIZE = 512 << 10;
const MAX_CACHED_BLOCKS = 48;

/** Every file that the user has given. `src/files.rs` refers to them by index. @type {File[]} */
export const files = [];
/** The LRU cache of blocks and pieces. The least recently used entry is first. @type {Map<string, Uint8Array>} */
const blocks = new Map();

/** @param {File} file @param {number} start @param {number} end */
function readRange(file, start, end) {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, end)));
  } catch (cause) {
    throw new Error("it has changed or gone since it was given. Open it again", { cause });
  }
}

/** Looks a block up in the cache, and calls `read` if it is missing. @param {string} key @param {() => Uint8Array} read */
function cached(key, read) {
  const block = blocks.get(key) ?? read();
  blocks.delete(key);
  blocks.set(key, block);
  if (blocks.size > MAX_CACHED_BLOCKS) blocks.delete([...blocks.keys()][0]);
  return block;
}

/** @param {number} number @param {number} offset @param {number} length */
export function readFile(number, offset, length) {
  const start = offset - (offset % BLOCK_SIZE);
  if (offset + length > start + BLOCK_SIZE) return readRange(files[number], offset, offset + length);
  const block = cached(`file ${number} ${start}`, () => readRange(files[number], start, start + BLOCK_SIZE));
  return block.subarray(offset - start, offset - start + length);
}

/** Empties the cache of the user's files. A site's pieces stay, because they never change. */
export function forgetCachedFiles() {
  for (const key of blocks.keys()) {
    if (key.startsWith("file ")) blocks.delete(key);
  }
}

/** The bytes of a published site's piece, from the cache or the server. @param {string} path */
export function fetchPiece(path) {
  return cached(path, () => downloadPiece(path));
}
