// Times each feature through JavaScript, with its copies, on 16 chunks of 32³ from the example's world. In bindings/js:
//
//     node build.js && node bench/kit.js

import { BLOCKS, LEAVES, LEVELS, SIDE, SIZE, TORCH, WATER, generate } from "../example/blocks.js";
import { BlockMesher, BlockTable, Halver, Lighter, Mesher, dirtyChunks } from "../src/index.js";

/** @import { ChunkAt, StoredChunk } from "../src/api.js" */

const ROUNDS = 200;
const places = Array.from({ length: 16 }, (_, n) => [3 * (n % 4), 0, 3 * (n >> 2)]);

/**
 * The same chunk with 4-bit palette indices.
 * @param {StoredChunk} chunk
 */
function toPaletted(chunk) {
  if (!("ids" in chunk)) return chunk;
  const words = new Uint32Array(SIDE ** 3 / 8);
  chunk.ids.forEach((id, index) => {
    const [x, y, z] = [index % SIDE, Math.floor(index / SIDE) % SIDE, Math.floor(index / SIDE ** 2)];
    const place = x + SIDE * (z + SIDE * y);
    words[place >> 3] |= id << (4 * (place % 8));
  });
  return { palette: Uint16Array.from(BLOCKS.keys()), words, bits: 4, size: SIZE };
}

/**
 * For each place, a function that gives the chunks around it.
 * @param {(chunk: StoredChunk) => StoredChunk} store
 * @returns {ChunkAt[]}
 */
function neighbourhoods(store) {
  return places.map(([x, y, z]) => {
    const at = (/** @type {number} */ n) =>
      generate(x + (n % 3) - 1, y + Math.floor(n / 9) - 1, z + (Math.floor(n / 3) % 3) - 1);
    const chunks = Array.from({ length: 9 * (LEVELS + 1) }, (_, n) => store(at(n)));
    return (dx, dy, dz) => chunks[13 + dx + 3 * dz + 9 * dy];
  });
}

const dense = neighbourhoods((chunk) => chunk);
const paletted = neighbourhoods(toPaletted);

/**
 * Prints the median over the rounds of the mean time for a chunk. `prepare` is not timed.
 * @param {string} name
 * @param {ChunkAt[]} worlds
 * @param {(chunkAt: ChunkAt) => unknown} run
 * @param {(chunkAt: ChunkAt) => unknown} [prepare]
 */
function report(name, worlds, run, prepare) {
  const times = Array.from({ length: ROUNDS }, () => {
    let total = 0;
    for (const chunkAt of worlds) {
      prepare?.(chunkAt);
      const start = performance.now();
      run(chunkAt);
      total += performance.now() - start;
    }
    return (1000 * total) / worlds.length;
  });
  const median = times.sort((a, b) => a - b)[ROUNDS / 2];
  console.log(`${name.padEnd(40)}${median.toFixed(1).padStart(8)} µs`);
}

const rules = { ao: true, translucent: [WATER, LEAVES], custom: [TORCH] };
const mesher = new Mesher(rules);
const watertight = new Mesher({ ...rules, watertight: true });
const table = new BlockTable(BLOCKS);
const lighter = new Lighter();
const blockMesher = new BlockMesher();
const halver = new Halver(table);
let light = lighter.lightChunk(table, 0, dense[0]);
const middle = (/** @type {ChunkAt} */ chunkAt) => /** @type {StoredChunk} */ (chunkAt(0, 0, 0));
const meshChunk = (/** @type {ChunkAt} */ chunkAt) => mesher.meshChunk(chunkAt);
const lightChunk = (/** @type {ChunkAt} */ chunkAt) => (light = lighter.lightChunk(table, LEVELS - 1, chunkAt));

const quads = dense.reduce((sum, chunkAt) => sum + meshChunk(chunkAt).quads.length / 2, 0);
console.log(`${Math.round(quads / dense.length)} quads a chunk`);
report("Mesher.meshChunk, dense", dense, meshChunk);
report("Mesher.meshChunk, 4-bit palettes", paletted, meshChunk);
report("Mesher.vertices", dense, () => mesher.vertices(), meshChunk);
report("Mesher.triangles", dense, () => mesher.triangles(), meshChunk);
report(
  "Mesher.triangles, watertight",
  dense,
  () => watertight.triangles(),
  (chunkAt) => watertight.meshChunk(chunkAt),
);
report("Mesher.meshSkirts", dense, (chunkAt) => mesher.meshSkirts(chunkAt));
report("Lighter.lightChunk", dense, lightChunk);
report("BlockMesher.meshChunk", dense, (chunkAt) => blockMesher.meshChunk(table, chunkAt));
report(
  "BlockMesher.meshChunk, with light",
  dense,
  (chunkAt) => blockMesher.meshChunk(table, chunkAt, light),
  lightChunk,
);
report("Halver.halve", dense, (chunkAt) => halver.halve(middle(chunkAt)));
report("Halver.halveEight", dense, (chunkAt) => halver.halveEight(chunkAt));
report("BlockTable.collisionBoxes", dense, (chunkAt) => table.collisionBoxes(middle(chunkAt)));
report("BlockTable.castRay, 10 blocks of air", dense, () => table.castRay([0.5, 0.5, 0.5], [3, 2, 1], 10, () => 0));
report("dirtyChunks", dense, () => dirtyChunks([0, 5, 5], SIZE));
report("new BlockTable, 10 blocks", dense, () => new BlockTable(BLOCKS).free());
