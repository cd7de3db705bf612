// The volume interface: meshes an array of any size in one call.

import {
  checkArrayType,
  checkBoolean,
  checkIntegers,
  checkLength,
  checkObject,
  checkTriple,
  parseLayout,
} from "./arguments.js";
import { cast, triangles } from "./arrays.js";
import { Instance, Slot } from "./instance.js";

const ID_TYPES = [Uint8Array, Uint8ClampedArray, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array];

/** WebAssembly memory never shrinks, so an instance with more memory than this is discarded after the call. */
const MAX_CACHED_BYTES = 64 << 20;

/** @type {Instance | undefined} */
let cachedInstance;

/** @type {typeof import("./api.js").mesh} */
export const mesh = (ids, options) => {
  const IdType = checkArrayType("ids", ids, ID_TYPES);
  const layout = parseLayout(checkObject(options));
  checkLength("ids", ids, layout, options.strides === undefined);
  const ao = checkBoolean("ao", options.ao);
  const watertight = checkBoolean("watertight", options.watertight);
  const [x, y, z] = checkTriple("spacing", options.spacing ?? [1, 1, 1]);
  const values = 256 ** IdType.BYTES_PER_ELEMENT;
  const min = IdType.name.startsWith("Int") ? -values / 2 : 0;
  const translucent = checkIntegers("translucent", options.translucent ?? [], min, min + values - 1);

  // The instance goes back into the cache only if the call succeeds.
  const instance = cachedInstance ?? new Instance();
  cachedInstance = undefined;
  instance.write(Slot.layout, new Uint32Array([...layout.size, ...layout.strides]));
  instance.write(Slot.ids, ids.subarray(0, layout.span));
  instance.write(Slot.kinds, new IdType(translucent));
  const { exports, inputs } = instance;
  const arrays = instance.call(() => exports.volume_mesh(inputs, IdType.BYTES_PER_ELEMENT, ao, watertight, x, y, z));
  if (exports.memory.buffer.byteLength <= MAX_CACHED_BYTES) cachedInstance = instance;

  const SameType = /** @type {import("./arrays.js").ArrayType<never>} */ (/** @type {unknown} */ (IdType));
  return { ...triangles(SameType, arrays), opaqueIndexCount: cast(Uint32Array, arrays[6])[0] };
};
