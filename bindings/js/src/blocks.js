// Blocks beyond cubes: the table that describes them, and the mesher for them.

import {
  checkArrayType,
  checkBoolean,
  checkFields,
  checkFunction,
  checkInteger,
  checkList,
  checkNoOptions,
} from "./arguments.js";
import { cast, createReusingCopier } from "./arrays.js";
import { encodeBlocks } from "./block-types.js";
import { writeChunk, writeNeighbourhood } from "./chunks.js";
import { Handle } from "./handle.js";
import { Slot, sharedInstance } from "./instance.js";
import { traceRay } from "./ray.js";

/** @import * as api from "./api.js" */

/** @implements {api.BlockTable} */
export class BlockTable {
  #instance = sharedInstance();
  #handle;
  #length;
  /** The number of rays that are being cast. Rust reads the table meanwhile, so it must not be freed. */
  #rays = 0;

  /**
   * @param {Iterable<api.BlockType>} blocks
   * @param {undefined} [options]
   */
  constructor(blocks, options) {
    checkNoOptions("new BlockTable", options);
    const list = checkList("blocks", blocks);
    const { exports, inputs } = this.#instance;
    this.#instance.write(Slot.kinds, encodeBlocks(list));
    let address = 0;
    this.#instance.call(() => (address = exports.table_new(inputs, list.length)));
    this.#handle = new Handle("BlockTable", address, exports.table_free);
    this.#handle.attach(this, "BlockTable");
    this.#length = list.length;
  }

  get length() {
    return this.#length;
  }

  corners() {
    const instance = this.#instance;
    return cast(Uint32Array, instance.call(() => instance.exports.table_corners(this.#handle.address))[0]);
  }

  /** @param {Uint32Array} vertices */
  unpack(vertices) {
    checkArrayType("vertices", vertices, [Uint32Array]);
    if (vertices.length % 2) throw new RangeError(`vertices has length ${vertices.length}, but a vertex has two words`);
    const instance = this.#instance;
    instance.write(Slot.ids, vertices);
    const arrays = instance.call(() => instance.exports.table_unpack(this.#handle.address, instance.inputs));
    const [positions, normals, uvs, , occlusion, skyLight, blockLight] = arrays.map((bytes) =>
      cast(Float32Array, bytes),
    );
    return { positions, normals, uvs, layers: cast(Uint32Array, arrays[3]), occlusion, skyLight, blockLight };
  }

  /** @type {api.BlockTable["castRay"]} */
  castRay(origin, direction, reach, idAt) {
    checkFunction("idAt", idAt);
    this.#rays++;
    try {
      return traceRay(this.#handle.address, origin, direction, reach, (x, y, z) =>
        checkInteger("the id that idAt gave", idAt(x, y, z), 0, 0xffff),
      );
    } finally {
      this.#rays--;
    }
  }

  /** @param {api.StoredChunk} chunk */
  collisionBoxes(chunk) {
    const { exports, inputs } = this.#instance;
    writeChunk(chunk);
    return cast(
      Float32Array,
      this.#instance.call(() => exports.table_collision_boxes(this.#handle.address, inputs))[0],
    );
  }

  free() {
    if (this.#rays) throw new Error("a BlockTable cannot be freed while it casts a ray");
    this.#handle.free();
  }
}

/** @implements {api.BlockMesher} */
export class BlockMesher {
  #instance = sharedInstance();
  #handle;
  #copy = createReusingCopier();

  /** @param {api.BlockMesherOptions} options */
  constructor(options = {}) {
    checkFields("options", options, ["ao", "skirts"]);
    const ao = checkBoolean("ao", options.ao ?? true);
    const hasSkirts = checkBoolean("skirts", options.skirts);
    const { exports } = this.#instance;
    this.#handle = new Handle("BlockMesher", exports.block_mesher_new(ao, hasSkirts), exports.block_mesher_free);
  }

  /** @type {api.BlockMesher["meshChunk"]} */
  meshChunk(table, chunkAt, light) {
    const tableHandle = Handle.ofArgument("table", table, "BlockTable");
    const lightHandle = light === undefined ? undefined : Handle.ofArgument("light", light, "ChunkLight");
    const { exports, inputs } = this.#instance;
    writeNeighbourhood(chunkAt);
    const run = () =>
      exports.block_mesher_mesh(this.#handle.address, inputs, tableHandle.address, lightHandle?.address ?? 0);
    const arrays = this.#instance.call(run, this.#copy).map((bytes) => cast(Uint32Array, bytes));
    const [opaque, cutout, translucent, ...skirts] = arrays;
    return { opaque, cutout, translucent, skirts };
  }

  free() {
    this.#handle.free();
    this.#copy = createReusingCopier();
  }
}
