// The chunk interface, for game engines: meshes one padded or stored chunk at a time into reused buffers.

import {
  checkArrayType,
  checkBoolean,
  checkFields,
  checkInteger,
  checkLength,
  checkNoOptions,
  checkObject,
  parseLayout,
} from "./arguments.js";
import { BYTE_TYPES, CHUNK_ID_TYPES, cast, createReusingCopier, gather, isSparse, triangles } from "./arrays.js";
import { writeNeighbourhood } from "./chunks.js";
import { Handle } from "./handle.js";
import { Slot, sharedInstance } from "./instance.js";
import { MESHER_OPTIONS, tableOfKinds } from "./kinds.js";

/** @import * as api from "./api.js" */

/** The most quads that {@link quadIndices} takes. Their indices fill 384 MiB. */
const MAX_INDEXED_QUADS = 1 << 24;

/** @implements {api.Mesher} */
export class Mesher {
  #instance = sharedInstance();
  #handle;
  #copiers = createCopiers();

  /** @param {api.MesherOptions} options */
  constructor(options = {}) {
    checkFields("options", options, MESHER_OPTIONS);
    const ao = checkBoolean("ao", options.ao);
    const watertight = checkBoolean("watertight", options.watertight);
    const { exports, inputs } = this.#instance;
    this.#instance.write(Slot.kinds, tableOfKinds(options));
    this.#handle = new Handle("Mesher", exports.mesher_new(inputs, ao, watertight), exports.mesher_free);
  }

  /**
   * @param {api.ChunkIds} ids
   * @param {api.ChunkOptions} options
   * @returns {api.ChunkMesh}
   */
  mesh(ids, options) {
    this.#forgetMesh();
    const idBytes = checkArrayType("ids", ids, CHUNK_ID_TYPES).BYTES_PER_ELEMENT;
    const layout = parseLayout(checkObject(options));
    const { light } = options;
    const isExact = options.strides === undefined;
    const instance = this.#instance;
    const { exports, inputs } = instance;
    instance.write(Slot.layout, new Uint32Array([...layout.size, ...layout.strides]));
    instance.call(() => exports.chunk_check(inputs));
    checkLength("ids", ids, layout, isExact);
    if (light !== undefined) {
      checkArrayType("light", light, BYTE_TYPES);
      checkLength("light", light, layout, isExact);
    }

    const [x, y, z] = layout.size;
    /** @param {api.ChunkIds} array */
    const toCopy = (array) => (isSparse(layout) ? gather(array, layout) : array.subarray(0, layout.span));
    if (isSparse(layout)) instance.write(Slot.layout, new Uint32Array([x, y, z, 1, x * z, x]));
    instance.write(Slot.ids, toCopy(ids));
    if (light) instance.write(Slot.light, toCopy(light));
    const run = () => exports.mesher_mesh(this.#handle.address, inputs, idBytes, !!light);
    return chunkMesh(instance.call(run, this.#copiers.quads));
  }

  /**
   * @param {api.ChunkAt} chunkAt
   * @param {undefined} [options]
   */
  meshChunk(chunkAt, options) {
    this.#forgetMesh();
    checkNoOptions("meshChunk", options);
    return this.#meshStored(chunkAt, false);
  }

  /** @param {api.ChunkAt} chunkAt */
  meshSkirts(chunkAt) {
    this.#forgetMesh();
    return this.#meshStored(chunkAt, true);
  }

  /** Empties the latest mesh, so that a call that throws does not leave another chunk's vertices behind. */
  #forgetMesh() {
    this.#instance.exports.mesher_clear(this.#handle.address);
  }

  /**
   * @param {api.ChunkAt} chunkAt
   * @param {boolean} wantsSkirts
   */
  #meshStored(chunkAt, wantsSkirts) {
    const { exports, inputs } = this.#instance;
    writeNeighbourhood(chunkAt);
    const run = () => exports.mesher_mesh_chunk(this.#handle.address, inputs, wantsSkirts);
    return chunkMesh(this.#instance.call(run, wantsSkirts ? this.#copiers.skirts : this.#copiers.quads));
  }

  triangles() {
    const instance = this.#instance;
    const arrays = instance.call(
      () => instance.exports.mesher_triangles(this.#handle.address),
      this.#copiers.triangles,
    );
    return { opaque: litTriangles(arrays), translucent: litTriangles(arrays.slice(7)) };
  }

  vertices() {
    const instance = this.#instance;
    const arrays = instance.call(() => instance.exports.mesher_vertices(this.#handle.address), this.#copiers.vertices);
    return { opaque: cast(Uint32Array, arrays[0]), translucent: cast(Uint32Array, arrays[1]) };
  }

  free() {
    this.#handle.free();
    this.#copiers = createCopiers();
  }
}

/** @type {typeof api.quadIndices} */
export const quadIndices = (quads) => {
  const instance = sharedInstance();
  checkInteger("quads", quads, 0, MAX_INDEXED_QUADS);
  return cast(Uint32Array, instance.call(() => instance.exports.indices_of_quads(quads))[0]);
};

function createCopiers() {
  return {
    quads: createReusingCopier(),
    skirts: createReusingCopier(),
    triangles: createReusingCopier(),
    vertices: createReusingCopier(),
  };
}

/**
 * @param {Uint8Array<ArrayBuffer>[]} arrays
 * @returns {api.ChunkMesh}
 */
function chunkMesh([quads, groups, light, custom]) {
  return {
    quads: cast(Uint32Array, quads),
    groups: cast(Uint32Array, groups),
    light,
    custom: cast(Uint16Array, custom),
  };
}

/** @param {Uint8Array<ArrayBuffer>[]} arrays */
function litTriangles(arrays) {
  return Object.assign(triangles(Uint32Array, arrays), { light: cast(Uint32Array, arrays[6]) });
}
