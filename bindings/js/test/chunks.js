// Random worlds for the tests, cut into stored chunks of every format.

/** Every [x, y, z] of a box. x runs fastest, then z, then y. */
export function* cells([width, height, depth]) {
  for (let y = 0; y < height; y++) {
    for (let z = 0; z < depth; z++) for (let x = 0; x < width; x++) yield [x, y, z];
  }
}

function paletted(below, ids, size) {
  const palette = [...new Set(ids)];
  const bits = Math.max(Math.ceil(Math.log2(palette.length)), below(2) ? 4 : below(17));
  const perWord = bits ? Math.floor(64 / bits) : Infinity;
  const words = new BigUint64Array(Math.ceil(ids.length / perWord));
  ids.forEach((id, n) => {
    if (bits) words[Math.floor(n / perWord)] |= BigInt(palette.indexOf(id)) << BigInt(bits * (n % perWord));
  });
  const Words = [BigUint64Array, BigInt64Array, Uint32Array, Int32Array][below(4)];
  return { palette: below(2) ? palette : new Uint16Array(palette), words: new Words(words.buffer), bits, size };
}

/** Stores ids and light, which are in the order of `cells`, in a random format. */
export function store(below, size, ids, light) {
  if (ids.every((id) => id === ids[0]) && below(2)) return { id: ids[0], size, light };
  if (below(2)) return { ...paletted(below, ids, size), light };

  // A gap of 40 makes the chunk a window into a much larger array.
  const gap = size[0] * size[1] * size[2] < 5000 ? [0, 1, 40][below(3)] : below(2);
  const strides = [];
  let length = 1;
  for (let n = 0, axis = below(3), turn = 1 + below(2); n < 3; n++, axis = (axis + turn) % 3) {
    strides[axis] = n ? length + gap * n * size[axis] : 1;
    length += strides[axis] * (size[axis] - 1);
  }
  const Ids = ids.some((id) => id > 255) || below(2) ? Uint16Array : Uint8Array;
  const chunk = { ids: new Ids(length).fill(255), size, strides, light: light && new Uint8Array(length) };
  [...cells(size)].forEach(([x, y, z], n) => {
    const index = x * strides[0] + y * strides[1] + z * strides[2];
    chunk.ids[index] = ids[n];
    if (light) chunk.light[index] = light[n];
  });
  return chunk;
}

/** Returns 3 × 3 × 3 chunks of runs of `choices`, and the id and light of each voxel. Some neighbours are missing. */
export function randomWorld(below, size, choices, isLit = false) {
  const count = size[0] * size[1] * size[2];
  const plain = new Map();
  const stored = new Map();
  for (const cell of cells([3, 3, 3])) {
    const key = String(cell.map((at) => at - 1));
    if (key !== "0,0,0" && below(8) === 0) continue;
    const run = key === "0,0,0" || below(4) ? 4 : 1e9;
    let id = choices[below(choices.length)];
    const ids = Array.from({ length: count }, () => (id = below(run) ? id : choices[below(choices.length)]));
    const light = isLit ? Uint8Array.from(ids, () => (below(9) ? 7 : 200)) : undefined;
    plain.set(key, { ids, light });
    stored.set(key, store(below, size, ids, light));
  }
  const read = (field, voxel) => {
    const place = voxel.map((at, axis) => Math.floor(at / size[axis]));
    const [x, y, z] = voxel.map((at, axis) => at - place[axis] * size[axis]);
    return plain.get(String(place))?.[field]?.[x + size[0] * (z + size[2] * y)] ?? 0;
  };
  return {
    chunkAt: (...offset) => stored.get(String(offset)),
    /** The same chunks, each in a plain dense array. */
    denseAt(...offset) {
      const chunk = plain.get(String(offset));
      return chunk && { ids: new Uint16Array(chunk.ids), size, strides: [1, size[0] * size[2], size[0]] };
    },
    idAt: (...voxel) => read("ids", voxel),
    lightAt: (...voxel) => read("light", voxel),
  };
}
