// Tests stored chunks, blocks, light, levels of detail, rays and boxes. The Rust tests check the algorithms, so these
// check that every argument reaches them and every result comes back.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  BlockMesher,
  BlockTable,
  Halver,
  Lighter,
  Mesher,
  castRay,
  dirtyChunks,
  mesh,
  quadIndices,
  shaders,
} from "bitvox";

import { cells, randomWorld } from "./chunks.js";
import { Oracle, seeded } from "./oracle.js";

const SIZES = [
  [1, 1, 1],
  [5, 9, 3],
  [16, 16, 16],
  [32, 6, 32],
  [64, 3, 5],
  [2, 62, 7],
  [4, 4, 64],
];
const [STONE, SLAB, WATER, LEAVES, TORCH] = [1, 2, 3, 4, 5];
const slab = { min: [0, 0, 0], max: [1, 0.5, 1], layers: 20 };
const table = new BlockTable([
  {},
  { cube: [10, 11, 12, 13, 14, 15] },
  { boxes: [slab] },
  { fluid: 30 },
  { cube: 40, pass: "cutout" },
  { cross: 50, light: 14 },
]);
const size = [4, 4, 4];
const alone = (chunk) => (x, y, z) => (x || y || z ? null : chunk);
const wrong = (Type, message, run) => assert.throws(run, { name: Type.name, message });
const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);
const heights = ({ positions }) => distinct(positions.filter((_, n) => n % 3 === 1));

test("stored chunks of any format have the faces of a padded array", () => {
  const below = seeded(1);
  const rules = { ao: true, translucent: [2], custom: [3] };
  const mesher = new Mesher(rules);
  for (const [round, size] of [...SIZES, ...SIZES, ...SIZES, ...SIZES].entries()) {
    const isLit = round % 2 === 0;
    const world = randomWorld(below, size, below(2) ? [0, 0, 1, 2, 3] : [0, 0, 1, 2, 900], isLit);
    const padded = size.map((side) => side + 2);
    const voxels = [...cells(padded)].map((cell) => cell.map((at) => at - 1));
    const ids = voxels.map((voxel) => world.idAt(...voxel));
    const light = isLit ? voxels.map((voxel) => world.lightAt(...voxel)) : undefined;
    const oracle = new Oracle(
      { ...rules, ids, light, size: padded, strides: [1, padded[0] * padded[2], padded[0]] },
      1,
    );

    const { custom } = mesher.meshChunk(world.chunkAt);
    for (const kind of ["opaque", "translucent"]) oracle.checkFaces(kind, mesher.triangles()[kind]);
    assert.equal(custom.length, 4 * [...oracle.voxels("custom")].length);
  }
});

test("blocks, light, halving and boxes do not depend on how chunks are stored", () => {
  const below = seeded(2);
  const [mesher, lighter, halver] = [new BlockMesher({ skirts: true }), new Lighter(), new Halver(table)];
  for (const size of [...SIZES, ...SIZES]) {
    const world = randomWorld(below, size, [0, 0, 0, STONE, SLAB, WATER, LEAVES, TORCH]);
    const [found, expected] = [world.chunkAt, world.denseAt].map((chunkAt) => {
      const light = lighter.lightChunk(table, 1, chunkAt);
      const blocks = structuredClone(mesher.meshChunk(table, chunkAt, light));
      return [light.toArray(), blocks, halver.halveEight(chunkAt), table.collisionBoxes(chunkAt(0, 0, 0))];
    });
    assert.deepEqual(found, expected);
  }
});

test("a chunk's callback may use the package, and what it throws comes through", () => {
  const mesher = new Mesher();
  const halver = new Halver();
  const halved = (x, y) => halver.halve({ id: y > 0 ? 0 : 7, size: [8, 8, 8] });
  assert.equal(mesher.meshChunk(halved).quads.length, 2);
  wrong(SyntaxError, /mine/, () => mesher.meshChunk(() => assert.fail(new SyntaxError("mine"))));
  wrong(Error, /freed/, () => mesher.meshChunk(() => mesher.free()));
});

test("packed vertices are the corners of the triangles", () => {
  const mesher = new Mesher({ ao: true, translucent: [2] });
  mesher.meshChunk(randomWorld(seeded(3), [64, 4, 5], [0, 1, 2, 900], true).chunkAt);
  for (const kind of ["opaque", "translucent"]) {
    const words = mesher.vertices()[kind];
    const { positions, ids, light, indices } = mesher.triangles()[kind];
    const bytes = new Uint8Array(words.buffer, 0, words.byteLength);
    assert.deepEqual(Float32Array.from(bytes.filter((_, n) => n % 8 < 3)), positions);
    assert.deepEqual(Uint32Array.from(bytes.filter((_, n) => n % 8 === 3)), light);
    assert.deepEqual(
      ids.map((_, n) => bytes[8 * n + 4] + 256 * bytes[8 * n + 7]),
      ids,
    );
    assert.deepEqual(quadIndices(words.length / 8), indices);
  }
});

test("watertight triangles leave no edge unmatched", () => {
  const unmatched = ({ positions, indices }) => {
    const point = (n) => String(positions.subarray(3 * indices[n], 3 * indices[n] + 3));
    const edges = Array.from(indices, (_, n) => [point(n), point(n % 3 === 2 ? n - 2 : n + 1)]);
    const reversed = new Set(edges.map(([from, to]) => `${to} ${from}`));
    return edges.filter((edge) => !reversed.has(edge.join(" "))).length;
  };
  const chunk = { ids: new Uint8Array([1, 1, 1, 0]), size: [2, 2, 1] };
  for (const watertight of [false, true]) {
    const mesher = new Mesher({ watertight });
    mesher.meshChunk(alone(chunk));
    assert.equal(unmatched(mesher.triangles().opaque) === 0, watertight);
    assert.equal(unmatched(mesh(chunk.ids, { size: chunk.size, watertight })) === 0, watertight);
  }
});

test("skirts cover the sides that neighbours hide", () => {
  const stoneBelow = (x, y) => (y > 0 ? undefined : { id: STONE, size });
  const mesher = new Mesher();
  const surface = mesher.meshChunk(stoneBelow);
  assert.deepEqual([...mesher.meshSkirts(stoneBelow).groups.subarray(0, 7)], [0, 1, 2, 2, 3, 4, 5]);
  assert.deepEqual([...surface.groups.subarray(0, 7)], [0, 0, 0, 1, 1, 1, 1]);
  const lengths = (options) => new BlockMesher(options).meshChunk(table, stoneBelow).skirts.map(({ length }) => length);
  assert.deepEqual(lengths({ skirts: true }), [8, 8, 0, 8, 8, 8]);
  assert.deepEqual(lengths({}), [0, 0, 0, 0, 0, 0]);
});

test("each field of a block type takes effect", () => {
  const look = (block, size = [1, 1, 1]) => {
    const table = new BlockTable([{}, { fluid: 9 }, block]);
    const chunk = { id: 2, size };
    const { opaque, cutout, translucent } = new BlockMesher().meshChunk(table, alone(chunk));
    const light = new Lighter().lightChunk(table, 0, (x, y) => (y === 0 ? chunk : undefined));
    const passes = [opaque, cutout, translucent].map((vertices) => table.unpack(vertices));
    const quads = passes.map(({ layers }) => layers.length / 4);
    return { passes, quads, light, boxes: [...table.collisionBoxes(chunk)] };
  };
  const [cube] = look({ cube: [0, 1, 2, 3, 4, 5] }).passes;
  cube.layers.forEach((face, n) => assert.equal(cube.normals[3 * n + (face >> 1)], face % 2 ? -1 : 1));
  assert.deepEqual([cube.occlusion, cube.skyLight, cube.blockLight].map(distinct), [[1], [1], [0]]);
  assert.deepEqual(look({ cross: 7 }).quads, [0, 4, 0]);
  assert.deepEqual(look({ cube: 7, pass: "translucent" }).quads, [0, 0, 6]);
  assert.ok(
    look({ cube: 7, pass: "cutout", joined: true }, size).quads[1] < look({ cube: 7, pass: "cutout" }, size).quads[1],
  );
  assert.deepEqual(heights(look({ boxes: [slab] }).passes[0]), [0, 0.5]);
  assert.deepEqual(look({ boxes: [slab] }).boxes, [0, 0, 0, 1, 0.5, 1]);
  assert.deepEqual(look({ cube: 7, collision: [] }).boxes, []);
  assert.deepEqual(
    look({ cross: 7, collision: [{ min: [0, 0.25, 0], max: [1, 1, 0.5] }] }).boxes,
    [0, 0.25, 0, 1, 1, 0.5],
  );

  const corners = [
    [0, 0, 0.5],
    [1, 0, 0.5],
    [1, 1, 0.5],
    [0, 1, 0.5],
  ];
  const uvs = [
    [0, 0.5],
    [0.25, 0.5],
    [0.25, 0],
    [0, 0],
  ];
  const [quad] = look({ quads: [{ corners, uvs, layer: 65_535 }] }).passes;
  assert.deepEqual([[...quad.positions], [...quad.uvs], quad.layers[0]], [corners.flat(), uvs.flat(), 65_535]);
  assert.deepEqual(distinct(look({ quads: [{ corners, layer: 3 }] }).passes[0].uvs), [0, 1]);

  const surface = (holds) => heights(look({ holds }).passes[2]).at(-1);
  assert.ok(surface({ fluid: 1, level: 3 }) < surface({ fluid: 1 }) && surface({ fluid: 1 }) < 1);
  assert.equal(look({ light: 9 }).light.get([0, 0, 0]).block, 9 * 17);
  const skyUnder = (lightBlocking) => look({ lightBlocking }).light.get([0, -1, 0]).sky;
  assert.deepEqual([skyUnder("clear"), skyUnder("canopy") < 255, skyUnder("solid")], [255, true, 0]);
});

test("a torch lights the next chunk, and a roof far above darkens it", () => {
  const ids = new Uint8Array(64);
  ids[1 + 4 * 2 + 16 * 3] = TORCH;
  const chunkAt = (x, y, z) =>
    x === -3 && y === 0 && z === 0 ? { ids, size } : { id: y === 9 || y < 0 ? STONE : 0, size };
  const lighter = new Lighter();
  assert.equal(lighter.lightChunk(table, 8, chunkAt).get([0, 2, 3]).sky, 255);
  const light = lighter.lightChunk(table, 9, chunkAt);
  assert.deepEqual(
    [0, 1, 2].map((x) => light.get([x, 2, 3])),
    [51, 34, 17].map((block) => ({ sky: 0, block })),
  );
  assert.equal(light.toArray()[2 * (1 + 6 * 3 + 36 * 4) + 1], 51);
  const [near, far] = light.corners([0, 2, 3], 2);
  assert.ok(near.block > far.block && far.block > 0);

  const floor = (x, y, z) => chunkAt(x - 2, y - 1, z);
  const { opaque } = new BlockMesher().meshChunk(table, floor, lighter.lightChunk(table, 10, floor));
  const { skyLight, blockLight } = table.unpack(opaque);
  assert.ok(distinct(blockLight).length > 4 && skyLight.every((sky) => sky === 0));
});

test("an edit lists the chunks that it makes dirty", () => {
  assert.deepEqual(dirtyChunks([5, 5, 5], [32, 32, 32]), [[0, 0, 0]]);
  assert.deepEqual(dirtyChunks([-1, 5, 5], [16, 32, 8]), [
    [-1, 0, 0],
    [0, 0, 0],
  ]);
  assert.equal(dirtyChunks([8, 8, 8], [16, 16, 16], 15).length, 27);
  assert.deepEqual(Lighter.dirtyChunks([32, 96, 32], [64, 64, 64], 31), [
    [0, 1, 0],
    [0, 0, 0],
  ]);
});

test("halving gives a chunk that can be meshed", () => {
  const ids = new Uint8Array(4 * 2 * 6).fill(LEAVES, 0, 16);
  const coarse = new Halver(table).halve({ ids, size: [4, 2, 6] });
  assert.deepEqual(
    [coarse.size, [...coarse.ids]],
    [
      [2, 1, 3],
      [LEAVES, LEAVES, 0, 0, 0, 0],
    ],
  );
  assert.equal(new Mesher().meshChunk(alone(coarse)).quads.length, 12);
  assert.deepEqual(distinct(new Halver({ custom: [LEAVES] }).halve({ ids, size: [4, 2, 6] }).ids), [0]);
  assert.equal(
    new Halver().halveEight(() => null),
    undefined,
  );
});

test("a ray stops at a voxel, or at a block's boxes", () => {
  const hit = { voxel: [-1, -1, 2], adjacent: [-1, 0, 2], face: 2, distance: 3 };
  assert.deepEqual(
    castRay([-0.5, 3, 2.5], [0, -9, 0], Infinity, (x, y) => y < 0),
    hit,
  );
  const idAt = (x, y) => (y < 0 ? SLAB : WATER);
  assert.deepEqual(table.castRay([-0.5, 3, 2.5], [0, -1, 0], 10, idAt), { ...hit, distance: 3.5 });
  assert.equal(table.castRay([-0.5, 3, 2.5], [0, -1, 0], 3, idAt), undefined);

  const castsRays = (x, y) => castRay([0, y, 0], [1, 0, 0], 2, () => y < 0) !== undefined;
  assert.deepEqual(castRay([-0.5, 3, 2.5], [0, -1, 0], 10, castsRays), hit);
  const down = [[0.5, 3, 0.5], [0, -1, 0], 10];
  wrong(SyntaxError, /mine/, () => castRay(...down, () => assert.fail(new SyntaxError("mine"))));
  wrong(Error, /cannot be freed while/, () => table.castRay(...down, () => table.free()));
  wrong(TypeError, /idAt gave is of type Undefined/, () => table.castRay(...down, () => {}));
  wrong(RangeError, /the id 6/, () => table.castRay(...down, () => 6));
});

test("the shaders come in three languages", () => {
  assert.match(shaders.WGSL, /fn bitvox_expand\(/);
  assert.match(shaders.GLSL, /vec3 bitvox_expand\(/);
  assert.match(shaders.HLSL, /float3 bitvox_expand\(/);
});

test("a wrong chunk is an error that names it, and does no harm", () => {
  const mesher = new Mesher();
  // The other chunks are stone, because a chunk of air does not read its neighbours' voxels.
  const beside = (chunk) => () => mesher.meshChunk((x, y, z) => (x === 1 && !y && !z ? chunk : { id: STONE, size }));
  const words = new BigUint64Array(4);
  wrong(TypeError, /chunkAt is of type Object/, () => mesher.meshChunk({ id: 1, size }));
  wrong(TypeError, /offset \[1, 0, 0\]: the chunk is of type Uint8Array/, beside(new Uint8Array(64)));
  wrong(TypeError, /one of ids, palette and id/, beside({ size }));
  wrong(RangeError, /size holds 65.*1 to 64/, beside({ id: 1, size: [65, 4, 4] }));
  wrong(RangeError, /offset \[1, 0, 0\] has the size \[4, 5, 4\]/, beside({ id: 1, size: [4, 5, 4] }));
  wrong(RangeError, /id is 65536/, beside({ id: 65_536, size }));
  wrong(RangeError, /ids has length 63/, beside({ ids: new Uint8Array(63), size }));
  wrong(RangeError, /offset \[1, 0, 0\]: .*overlap/, beside({ ids: new Uint8Array(64), size, strides: [1, 2, 16] }));
  wrong(RangeError, /light has length 5/, beside({ id: 1, size, light: new Uint8Array(5) }));
  wrong(RangeError, /bits is 17/, beside({ palette: [1], words, bits: 17, size }));
  wrong(RangeError, /offset \[1, 0, 0\]: the words are too short/, beside({ palette: [1], words, bits: 5, size }));
  wrong(RangeError, /palette is empty/, beside({ palette: [], words, bits: 4, size }));
  wrong(TypeError, /words is of type Uint8Array/, beside({ palette: [1], words: new Uint8Array(32), bits: 4, size }));
  wrong(
    RangeError,
    /offset \[1, 0, 0\] has the palette index 9/,
    beside({ palette: [1], words: words.map(() => 9n), bits: 4, size }),
  );
  assert.equal(mesher.meshChunk(alone({ id: 1, size })).quads.length, 12);

  const stone = alone({ id: STONE, size });
  const lighter = new Lighter();
  const smallLight = lighter.lightChunk(table, 0, alone({ id: 0, size: [2, 2, 2] }));
  wrong(RangeError, /offset \[0, 0, 0\] has the id 6, but the table/, () =>
    new BlockMesher().meshChunk(table, alone({ id: 6, size })),
  );
  wrong(RangeError, /light is for a chunk of size \[2, 2, 2\]/, () =>
    new BlockMesher().meshChunk(table, stone, smallLight),
  );
  wrong(TypeError, /light is of type Object, but must be a ChunkLight/, () =>
    new BlockMesher().meshChunk(table, stone, table),
  );
  wrong(TypeError, /table is of type Array, but must be a BlockTable/, () => lighter.lightChunk([{}], 0, stone));
  wrong(RangeError, /chunksAbove is -1/, () => lighter.lightChunk(table, -1, stone));
  wrong(RangeError, /face is 6/, () => smallLight.corners([0, 0, 0], 6));
  wrong(RangeError, /must be even/, () => new Halver().halve({ id: 1, size: [3, 4, 4] }));
  wrong(RangeError, /chunkSize holds 0/, () => dirtyChunks([0, 0, 0], [0, 4, 4]));
  wrong(RangeError, /vertex 0 was not meshed with this table/, () => table.unpack(new Uint32Array([0, 99_999])));
  lighter.free();
  wrong(Error, /Lighter has been freed/, () => smallLight.get([0, 0, 0]));
});

test("a misspelt or misplaced option is refused", () => {
  const stone = alone({ id: STONE, size });
  wrong(TypeError, /options has the field watertigth, but may have only ao, /, () => new Mesher({ watertigth: true }));
  wrong(TypeError, /options has the field skirt,/, () => new BlockMesher({ skirt: true }));
  wrong(TypeError, /blocks has the field transparent,/, () => new Halver({ transparent: [WATER] }));
  wrong(TypeError, /boxes\[0\] has the field pass,/, () => new BlockTable([{ boxes: [{ ...slab, pass: "cutout" }] }]));
  wrong(TypeError, /new BlockTable takes no options/, () => new BlockTable([{}], { ao: true }));
  wrong(TypeError, /new Lighter takes no options/, () => new Lighter({ sky: false }));
  wrong(TypeError, /meshChunk takes no options/, () => new Mesher().meshChunk(stone, { ao: true }));
  const ids = new Uint8Array(64).fill(STONE);
  wrong(TypeError, /field stride,/, () => new Mesher().meshChunk(alone({ ids, size, stride: [1, 16, 4] })));

  // A halver takes its mesher's options, and a chunk may have fields of the user's own.
  assert.equal(new Halver({ ao: true, translucent: [WATER] }).halve({ ids, size, isEdited: true }).ids[0], STONE);
});

test("a list of blocks for a halver, and an async chunkAt, are told what to pass", () => {
  wrong(TypeError, /blocks is of type Array, but must be new BlockTable/, () => new Halver([{}, { cube: 1 }]));
  const load = async () => ({ id: STONE, size });
  wrong(TypeError, /chunkAt returned a Promise/, () => new Mesher().meshChunk(load));
  wrong(TypeError, /chunkAt returned a Promise/, () => new Lighter().lightChunk(table, 0, load));
});

test("a mesher has no vertices after any call that fails", () => {
  const mesher = new Mesher();
  const words = new BigUint64Array(4).fill(9n);
  const failures = [
    () => mesher.meshChunk(alone({ size })),
    () => mesher.meshChunk(alone({ palette: [], words, bits: 4, size })),
    () => mesher.meshChunk(alone({ palette: [1], words, bits: 4, size })),
    () => mesher.meshChunk(() => assert.fail()),
    () => mesher.meshSkirts(alone({ size })),
    () => mesher.mesh(new Uint8Array(5), { size }),
  ];
  for (const fail of failures) {
    mesher.meshChunk(alone({ id: STONE, size }));
    assert.equal(mesher.vertices().opaque.length, 48);
    assert.throws(fail);
    assert.deepEqual([mesher.vertices().opaque.length, mesher.triangles().opaque.indices.length], [0, 0]);
  }
});

test("a wrong table is an error that names the block", () => {
  const withBlock = (block) => () => new BlockTable([{}, block]);
  wrong(RangeError, /the table is empty/, () => new BlockTable([]));
  wrong(TypeError, /block 1: the block is of type Null/, withBlock(null));
  wrong(TypeError, /block 1: the block has the field cub,/, withBlock({ cub: 1 }));
  wrong(TypeError, /block 1: .*only one of/, withBlock({ cube: 1, fluid: 1 }));
  wrong(RangeError, /block 1: cube has length 2/, withBlock({ cube: [1, 2] }));
  wrong(RangeError, /block 1: pass is clear/, withBlock({ cube: 1, pass: "clear" }));
  wrong(RangeError, /block 1: light is 16/, withBlock({ light: 16 }));
  wrong(RangeError, /block 1: quads\[0\].corners must be four/, withBlock({ quads: [{ corners: [], layer: 0 }] }));
  wrong(RangeError, /block 1: box 0 has the coordinate 16/, withBlock({ boxes: [{ ...slab, max: [16, 8, 16] }] }));
  wrong(RangeError, /block 1: it holds the fluid 0/, withBlock({ holds: { fluid: 0 } }));
});
