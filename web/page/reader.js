// Reads parts of the user's files, in a worker. Each read of the browser's is slow however short it is,
// so small ones are served from a few blocks.

const BLOCK = 512 << 10;
const MOST_BLOCKS = 48;

/** By their numbers. @type {File[]} */
export const files = [];
/** The one used longest ago is first. @type {Map<string, Uint8Array>} */
const blocks = new Map();

/** @param {File} file @param {number} start @param {number} end */
function slice(file, start, end) {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, end)));
  } catch (cause) {
    throw new Error("it has changed or gone since it was given. Open it again", { cause });
  }
}

/** @param {number} number @param {number} offset @param {number} length */
export function readFile(number, offset, length) {
  const start = offset - (offset % BLOCK);
  if (offset + length > start + BLOCK) return slice(files[number], offset, offset + length);
  const key = `${number} ${start}`;
  const block = blocks.get(key) ?? slice(files[number], start, start + BLOCK);
  blocks.delete(key);
  blocks.set(key, block);
  if (blocks.size > MOST_BLOCKS) blocks.delete([...blocks.keys()][0]);
  return block.subarray(offset - start, offset - start + length);
}
