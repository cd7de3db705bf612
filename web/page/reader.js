// Reads parts of the user's files, and the pieces of a site, in a worker. Each read of the browser's is
// slow however short it is, so small ones are served from a few blocks.

const BLOCK = 512 << 10;
const MOST_BLOCKS = 48;
/** In milliseconds: before each new try at a piece, and for one try. */
const [WAITS, TIMEOUT] = [[200, 800, 2000], 60_000];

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

/** @param {string} key @param {() => Uint8Array} read */
function kept(key, read) {
  const block = blocks.get(key) ?? read();
  blocks.delete(key);
  blocks.set(key, block);
  if (blocks.size > MOST_BLOCKS) blocks.delete([...blocks.keys()][0]);
  return block;
}

/** @param {number} number @param {number} offset @param {number} length */
export function readFile(number, offset, length) {
  const start = offset - (offset % BLOCK);
  if (offset + length > start + BLOCK) return slice(files[number], offset, offset + length);
  const block = kept(`${number} ${start}`, () => slice(files[number], start, start + BLOCK));
  return block.subarray(offset - start, offset - start + length);
}

/** One try, which gives the bytes or else the status. That is 0 with no answer. @param {string} path */
function request(path) {
  const request = new XMLHttpRequest();
  request.open("GET", new URL(`../${path}`, import.meta.url), false);
  [request.responseType, request.timeout] = ["arraybuffer", TIMEOUT];
  try {
    request.send();
  } catch {
    return 0;
  }
  return request.status === 200 ? new Uint8Array(request.response) : request.status;
}

/** A piece of the page's own site. A reader cannot give way, so this waits. @param {string} path */
export function fetchPiece(path) {
  const piece = kept(path, () => {
    let outcome = request(path);
    for (const wait of WAITS) {
      if (typeof outcome !== "number" || (outcome === 404 && wait > WAITS[0])) break;
      for (const end = performance.now() + wait; performance.now() < end;);
      outcome = request(path);
    }
    if (typeof outcome !== "number") return outcome;
    if (outcome === 404) return new Uint8Array();
    throw new Error(outcome === 0 ? "the host does not answer" : `the host answers with status ${outcome}`);
  });
  return piece.length > 0 ? piece : undefined;
}
