// A worker that downloads the viewer, unpacks it and compiles it. Its memory goes when it ends.

import { initSync, unpack } from "./unpack.js";

/** @param {import("./messages.js").FromDownload} message */
function tell(message) {
  postMessage(message);
}

/** @param {string} name */
async function download(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`status ${response.status}`);
  const counter = new TransformStream({
    transform(/** @type {Uint8Array} */ bytes, onward) {
      tell({ kind: "progress", bytes: bytes.length });
      onward.enqueue(bytes);
    },
  });
  return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
}

Promise.all([download("wasm.bin"), download("unpack_bg.wasm").then((module) => initSync({ module }))])
  .then(([packed]) => WebAssembly.compile(/** @type {BufferSource} */ (unpack(packed))))
  .then(
    (module) => tell({ kind: "done", module }),
    (error) => tell({ kind: "failed", text: error.message }),
  );
