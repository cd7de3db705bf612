// Moves typed arrays to and from the bytes that the Rust code takes and returns.

/** @import * as api from "./api.js" */
/** @import { Layout } from "./arguments.js" */

export const BYTE_TYPES = [Uint8Array, Uint8ClampedArray];
export const CHUNK_ID_TYPES = [...BYTE_TYPES, Uint16Array];

/**
 * @template T
 * @typedef {{ new (buffer: ArrayBuffer, offset: number, length: number): T, BYTES_PER_ELEMENT: number }} ArrayType
 */

/**
 * @template T
 * @param {ArrayType<T>} Type
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function cast(Type, bytes) {
  return new Type(bytes.buffer, 0, bytes.length / Type.BYTES_PER_ELEMENT);
}

/**
 * @template T
 * @param {ArrayType<T>} IdType
 * @param {Uint8Array<ArrayBuffer>[]} arrays The bytes of each array, in the order in which Rust sends them.
 * @returns {api.Triangles<T>}
 */
export function triangles(IdType, [positions, normals, uvs, ids, occlusion, indices]) {
  return {
    positions: cast(Float32Array, positions),
    normals: cast(Float32Array, normals),
    uvs: cast(Float32Array, uvs),
    ids: cast(IdType, ids),
    occlusion: cast(Float32Array, occlusion),
    indices: cast(Uint32Array, indices),
  };
}

/**
 * Returns a copier that reuses one buffer for each result array of a call. A buffer that the user has transferred
 * has length 0, and is replaced.
 * @returns {import("./instance.js").Copier}
 */
export function createReusingCopier() {
  /** @type {ArrayBuffer[]} */
  const buffers = [];
  return (bytes, index) => {
    const capacity = buffers[index]?.byteLength ?? 0;
    if (capacity === 0 || capacity < bytes.length)
      buffers[index] = new ArrayBuffer(Math.max(bytes.length, 2 * capacity));
    const copy = new Uint8Array(buffers[index], 0, bytes.length);
    copy.set(bytes);
    return copy;
  };
}

/**
 * Whether a chunk spans far more elements than it has voxels, as a window into a large array does. Then only its
 * voxels are copied.
 * @param {Layout} layout
 */
export function isSparse({ size: [x, y, z], span }) {
  return span > 16 * x * y * z;
}

/**
 * Copies a chunk's voxels out of a strided array into a dense array, in which x runs fastest and y slowest.
 * @param {api.ChunkIds} array
 * @param {Layout} layout
 */
export function gather(array, { size: [width, height, depth], strides: [strideX, strideY, strideZ] }) {
  const voxels = new (array.BYTES_PER_ELEMENT === 1 ? Uint8Array : Uint16Array)(width * height * depth);
  for (let y = 0, to = 0; y < height; y++) {
    for (let z = 0; z < depth; z++) {
      for (let x = 0, from = y * strideY + z * strideZ; x < width; x++, from += strideX) voxels[to++] = array[from];
    }
  }
  return voxels;
}
