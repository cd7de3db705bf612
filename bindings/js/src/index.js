// `api.d.ts` documents these, and the type checker holds them to it.

export { Mesher } from "./mesher.js";
export { mesh } from "./volume.js";
