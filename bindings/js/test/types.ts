// Tests the type declarations. This file is type-checked against the installed package, and never run.

import {
  BlockMesher,
  BlockTable,
  Halver,
  Lighter,
  Mesher,
  type StoredChunk,
  type VolumeMesh,
  mesh,
  shaders,
} from "bitvox";

const size = [3, 3, 3] as const;
const volume: VolumeMesh = mesh(new Uint8Array(27), { size, ao: true, translucent: new Set([9]) });
export const ids: Int16Array = mesh(new Int16Array(27), { size: [3, 3, 3] }).ids;
export const buffer: ArrayBuffer = volume.positions.buffer;

const mesher = new Mesher({ custom: [2] });
export const quads: Uint32Array = mesher.mesh(new Uint16Array(27), { size, light: new Uint8Array(27) }).quads;
export const light: Uint32Array = mesher.triangles().translucent.light;

const table = new BlockTable([{}, { cube: 3, pass: "cutout" }, { holds: { fluid: 1 } }]);
const chunk: StoredChunk = { palette: [0, 1], words: new BigUint64Array(1), bits: 1, size };
const chunkAt = (x: number) => (x === 0 ? chunk : undefined);
const lit = new BlockMesher().meshChunk(table, chunkAt, new Lighter().lightChunk(table, 0, chunkAt));
export const vertices: Uint32Array = lit.cutout;
export const coarse: StoredChunk = new Halver(table).halve(chunk);
export const source: string = shaders.GLSL;

// @ts-expect-error There is no such pass.
new BlockTable([{ cube: 3, pass: "clear" }]);
// @ts-expect-error A paletted chunk needs its bits.
mesher.meshChunk(() => ({ palette: [0], words: new Uint32Array(2), size }));
// @ts-expect-error Ids are integers.
mesh(new Float32Array(27), { size });
// @ts-expect-error The size is needed.
mesh(new Uint8Array(27), { ao: true });
// @ts-expect-error A chunk's ids have at most 16 bits.
mesher.mesh(new Uint32Array(27), { size });
