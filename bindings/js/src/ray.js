// Ray casts. Rust steps along the ray, and asks the user's function about each voxel.

import { checkFunction, checkNumber, checkTriple } from "./arguments.js";
import { cast } from "./arrays.js";
import { sharedInstance } from "./instance.js";

/** @import * as api from "./api.js" */

/** @type {typeof api.castRay} */
export const castRay = (origin, direction, reach, isHit) => {
  checkFunction("isHit", isHit);
  return traceRay(0, origin, direction, reach, (x, y, z) => (isHit(x, y, z) ? 1 : 0));
};

/**
 * @param {number} table The address of a table of blocks, or 0 to hit any voxel whose id is not 0.
 * @param {api.Triple} origin
 * @param {api.Triple} direction
 * @param {number} reach
 * @param {import("./instance.js").IdAt} idAt
 * @returns {api.RayHit | undefined}
 */
export function traceRay(table, origin, direction, reach, idAt) {
  const [x, y, z] = checkTriple("origin", origin);
  const [alongX, alongY, alongZ] = checkTriple("direction", direction);
  checkNumber("reach", reach);
  const instance = sharedInstance();
  const run = () => instance.exports.ray_cast(table, x, y, z, alongX, alongY, alongZ, reach);
  const [bytes] = instance.call(run, undefined, idAt);
  if (!bytes) return undefined;
  const hit = cast(Float64Array, bytes);
  return { voxel: [hit[0], hit[1], hit[2]], adjacent: [hit[3], hit[4], hit[5]], face: hit[6], distance: hit[7] };
}
