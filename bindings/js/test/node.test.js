import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";

import * as bitvox from "bitvox";

import { Oracle, randomVoxels, seeded } from "./oracle.js";
import { checkAll } from "./properties.js";

const { mesh, Mesher } = bitvox;
const size = [3, 3, 3];
const oneVoxel = new Uint8Array(27).fill(5, 13, 14);

test("volumes and chunks match the oracle", () => {
  for (const seed of [1, 2, 3]) assert.ok(checkAll(bitvox, seed));
});

test("they do in a Worker too", async () => {
  const worker = new Worker(new URL("node-worker.js", import.meta.url), { workerData: 4 });
  assert.deepEqual(await once(worker, "message"), [true]);
});

test("the WebAssembly is under 750 KB", async (t) => {
  const { default: base64 } = await import(new URL("../dist/wasm.js", import.meta.resolve("bitvox")));
  const { length } = Buffer.from(base64, "base64");
  t.diagnostic(`${length} bytes`);
  assert.ok(length < 750_000, `${length} bytes`);
});

test("without strides x runs fastest, and spacing scales the positions", () => {
  const ids = new Uint8Array(2 * 3 * 4);
  ids[1 + 2 * 2 + 2 * 3 * 1] = 8;
  const { positions } = mesh(ids, { size: [2, 3, 4], spacing: [0.5, 2, 10] });
  const along = (axis) => [...new Set(positions.filter((_, i) => i % 3 === axis).sort())];
  assert.deepEqual([0, 1, 2].map(along), [
    [0.5, 1],
    [4, 6],
    [10, 20],
  ]);
});

test("air and an empty array have empty meshes", () => {
  assert.equal(mesh(new Uint8Array(27), { size }).indices.length, 0);
  assert.equal(mesh(new Uint16Array(0), { size: [0, 5, 5] }).positions.length, 0);
  assert.equal(new Mesher().triangles().opaque.indices.length, 0);
});

test("id 0 is air even if a list names it", () => {
  const ids = new Uint8Array(125).fill(5, 62, 63);
  for (const kind of ["translucent", "custom"]) {
    const { quads, custom } = new Mesher({ [kind]: [0], air: [0] }).mesh(ids, { size: [5, 5, 5] });
    assert.deepEqual([quads.length, custom.length], [12, 0]);
  }
  assert.deepEqual([...mesh(ids, { size: [5, 5, 5], translucent: [0] }).ids], Array(24).fill(5));
});

test("a Buffer, shared memory and an array of another realm are read", () => {
  const shared = new Uint8Array(new SharedArrayBuffer(27));
  shared.set(oneVoxel);
  for (const ids of [Buffer.from(oneVoxel), shared, runInNewContext("new Uint16Array(27).fill(5, 13, 14)")]) {
    assert.deepEqual([...mesh(ids, { size }).ids], Array(24).fill(5));
    assert.equal(new Mesher().mesh(ids, { size }).quads.length, 12);
  }
});

test("a chunk may be a window into a large array", () => {
  const whole = randomVoxels(seeded(5), Uint16Array, [120, 120, 120], [0, 1, 300]);
  const first = whole.strides[0] * 7 + whole.strides[1] * 50 + whole.strides[2] * 100;
  const window = { ...whole, ids: whole.ids.subarray(first), light: whole.light.subarray(first), size: [10, 18, 14] };
  const mesher = new Mesher({ ao: true });
  mesher.mesh(window.ids, window);
  assert.ok(new Oracle({ ...window, ao: true }, 1).checkFaces("opaque", mesher.triangles().opaque) > 0);
});

test("a mesher reuses its buffers, and replaces one that was transferred", () => {
  const mesher = new Mesher();
  const run = () => [mesher.mesh(oneVoxel, { size }).quads, mesher.triangles().opaque.positions];
  const first = run();
  run().forEach((array, i) => assert.equal(array.buffer, first[i].buffer));
  const moved = structuredClone(first, { transfer: first.map((array) => array.buffer) });
  assert.deepEqual(run(), moved);
});

test("wrong arguments are errors that name them, and do no harm", () => {
  const mesher = new Mesher();
  const wrong = (Type, message, run) => assert.throws(run, { name: Type.name, message });
  for (const run of [mesh, mesher.mesh.bind(mesher)]) {
    wrong(TypeError, /ids is of type Array/, () => run([...oneVoxel], { size }));
    wrong(TypeError, /ids is of type Float32Array/, () => run(new Float32Array(27), { size }));
    wrong(TypeError, /options is of type Undefined/, () => run(oneVoxel));
    wrong(TypeError, /options is of type Array/, () => run(oneVoxel, size));
    wrong(TypeError, /size is of type Undefined/, () => run(oneVoxel, { shape: size }));
    wrong(TypeError, /size holds a value of type String/, () => run(oneVoxel, { size: ["3", 3, 3] }));
    wrong(RangeError, /size has length 2/, () => run(oneVoxel, { size: [3, 9] }));
    for (const side of [-3, 2.5, NaN, 2 ** 32 + 3]) {
      wrong(RangeError, new RegExp(`size holds ${side}`), () => run(oneVoxel, { size: [3, side, 3] }));
    }
    wrong(RangeError, /strides holds -1/, () => run(oneVoxel, { size, strides: [-1, 3, 9] }));
    wrong(RangeError, /ids has length 28, but the size \[3, 3, 3\] needs 27/, () => run(new Uint8Array(28), { size }));
    wrong(RangeError, /ids has length 27.*strides \[1, 3, 10\] needs 29/, () =>
      run(oneVoxel, { size, strides: [1, 3, 10] }),
    );
  }
  wrong(RangeError, /at most/, () => mesh(oneVoxel, { size: [1e6, 1e6, 1e6], strides: [0, 0, 0] }));
  wrong(RangeError, /spacing/, () => mesh(oneVoxel, { size, spacing: [1, 0, 1] }));
  wrong(RangeError, /translucent holds 256/, () => mesh(oneVoxel, { size, translucent: [256] }));
  wrong(TypeError, /translucent is of type Number/, () => mesh(oneVoxel, { size, translucent: 9 }));
  wrong(TypeError, /ao is of type String/, () => mesh(oneVoxel, { size, ao: "no" }));
  wrong(RangeError, /65,535/, () =>
    mesh(
      new Uint32Array(1 << 16).map((_, i) => i + 1),
      { size: [256, 256, 1] },
    ),
  );

  wrong(TypeError, /ids is of type Uint32Array/, () => mesher.mesh(new Uint32Array(27), { size }));
  wrong(RangeError, /\[3, 3, 65\].*3 to 64/, () => mesher.mesh(new Uint8Array(9 * 65), { size: [3, 3, 65] }));
  wrong(RangeError, /overlap/, () => mesher.mesh(oneVoxel, { size, strides: [1, 2, 9] }));
  wrong(TypeError, /light is of type Uint16Array/, () => mesher.mesh(oneVoxel, { size, light: new Uint16Array(27) }));
  wrong(RangeError, /light has length 26/, () => mesher.mesh(oneVoxel, { size, light: new Uint8Array(26) }));
  wrong(RangeError, /custom holds 65536/, () => new Mesher({ custom: [65536] }));
  wrong(RangeError, /custom holds 9, and so does another/, () => new Mesher({ translucent: [9], custom: [9] }));

  assert.equal(mesh(oneVoxel, { size }).indices.length, 36);
  assert.equal(mesher.mesh(oneVoxel, { size }).quads.length, 12);
});
