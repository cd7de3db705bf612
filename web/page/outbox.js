// What a builder or a job sends to the view's worker.

/** @param {import("./messages.js").FromWorker} message @param {Transferable[]} moved */
export function send(message, moved = []) {
  postMessage(message, { transfer: moved });
}

/** @param {number} done @param {number} steps @param {string} stage */
export function tellProgress(done, steps, stage) {
  send({ kind: "progress", done, steps, stage });
}

/** @param {string} name @param {Uint8Array<ArrayBuffer>} bytes */
export function offerDownload(name, bytes) {
  send({ kind: "download", name, blob: new Blob([bytes]) });
}

/** @returns {Promise<void>} */
export function pause() {
  return new Promise((resolve) => setTimeout(resolve, 10));
}

/** @param {unknown} error */
export function describe(error) {
  // A panic has a message, so a bare trap is a failed allocation.
  if (error instanceof WebAssembly.RuntimeError) return "It is too large for the memory that this browser gives a page";
  return error instanceof Error ? error.message : String(error);
}
