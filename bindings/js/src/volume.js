// A whole volume in one call.

import { arrayType, checkLength, flag, integers, layout, object, triple } from "./arguments.js";
import { cast, triangles } from "./arrays.js";
import { Instance, Slot } from "./instance.js";

const ID_TYPES = [Uint8Array, Uint8ClampedArray, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array];

/** An instance's memory never shrinks, so one that has grown past this is let go. */
const MOST_BYTES_KEPT = 64 << 20;

/** @type {Instance | undefined} */
let spare;

/** @type {typeof import("./api.js").mesh} */
export const mesh = (ids, options) => {
  const IdType = arrayType("ids", ids, ID_TYPES);
  const box = layout(object(options));
  checkLength("ids", ids, box, options.strides === undefined);
  const ao = flag("ao", options.ao);
  const [x, y, z] = triple("spacing", options.spacing ?? [1, 1, 1]);
  const values = 256 ** IdType.BYTES_PER_ELEMENT;
  const least = IdType.name.startsWith("Int") ? -values / 2 : 0;
  const translucent = integers("translucent", options.translucent ?? [], least, least + values - 1);

  // It is put back only after a call that ends well.
  const instance = spare ?? new Instance();
  spare = undefined;
  instance.write(Slot.layout, new Uint32Array([...box.size, ...box.strides]));
  instance.write(Slot.ids, ids.subarray(0, box.span));
  instance.write(Slot.rule, new IdType(translucent));
  const { exports, inputs } = instance;
  const arrays = instance.call(() => exports.volume_mesh(inputs, IdType.BYTES_PER_ELEMENT, ao, x, y, z));
  if (exports.memory.buffer.byteLength <= MOST_BYTES_KEPT) spare = instance;

  const SameType = /** @type {import("./arrays.js").ArrayType<never>} */ (/** @type {unknown} */ (IdType));
  return { ...triangles(SameType, arrays), opaqueIndexCount: cast(Uint32Array, arrays[6])[0] };
};
