// Lights and meshes chunks off the main thread. Each reply asks for the next batch.

import { BLOCKS, LEVELS } from "./blocks.js";

// Import maps do not apply in Workers, so the page gives the package's address as this Worker's name.
/** @type {typeof import("bitvox")} */
const { BlockMesher, BlockTable, Lighter } = await import(self.name);
const table = new BlockTable(BLOCKS);
const lighter = new Lighter();
const mesher = new BlockMesher();

/** @param {MessageEvent<{ places: number[][], chunks: Map<string, import("bitvox").StoredChunk> }>} message */
onmessage = ({ data: { places, chunks } }) => {
  const meshes = places.map(([x, y, z]) => {
    /** @type {import("bitvox").ChunkAt} */
    const chunkAt = (dx, dy, dz) => chunks.get(String([x + dx, y + dy, z + dz]));
    const light = lighter.lightChunk(table, LEVELS - 1 - y, chunkAt);
    const { opaque, cutout, translucent } = mesher.meshChunk(table, chunkAt, light);
    return [opaque.slice(), cutout.slice(), translucent.slice()];
  });
  postMessage(meshes, { transfer: meshes.flat().map((vertices) => vertices.buffer) });
};
postMessage([]);
