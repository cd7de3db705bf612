// The public API. `api.d.ts` documents it, and the type checker verifies that the code matches.

export * as shaders from "../dist/shaders.js";
export { BlockMesher, BlockTable } from "./blocks.js";
export { dirtyChunks } from "./dirty.js";
export { Halver } from "./halver.js";
export { Lighter } from "./light.js";
export { Mesher, quadIndices } from "./mesher.js";
export { castRay } from "./ray.js";
export { mesh } from "./volume.js";
