// Turns lists of air, translucent and custom ids into the kind of each id.

import { checkIntegers } from "./arguments.js";

/** The number of each block kind, where 0 is opaque. The numbers must match `KINDS` in `wasm/mesher.rs`. */
const KINDS = /** @type {const} */ ({ air: 1, translucent: 2, custom: 3 });

/** The options of a `Mesher`. A `Halver` accepts them too, so that one object can serve both. */
export const MESHER_OPTIONS = ["ao", "watertight", ...Object.keys(KINDS)];

/** @param {import("./api.js").Kinds} options */
export function tableOfKinds(options) {
  const table = new Uint8Array(1 << 16);
  table[0] = KINDS.air;
  for (const name of /** @type {(keyof typeof KINDS)[]} */ (Object.keys(KINDS))) {
    for (const id of checkIntegers(name, options[name] ?? [], 0, 0xffff)) {
      if (id === 0) continue;
      if (table[id] && table[id] !== KINDS[name]) throw new RangeError(`${name} holds ${id}, and so does another list`);
      table[id] = KINDS[name];
    }
  }
  return table;
}
