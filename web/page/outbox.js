// Messages from a chunk builder or a job's worker to the view's worker. `src/job.rs` imports some of these functions.

/** This worker's channel to the view. @type {MessagePort | undefined} */
let viewPort;

/** @param {MessagePort} port The channel on which messages are sent from now on. */
export function connect(port) {
  viewPort = port;
}

/** @param {import("./messages.js").FromWorker} message @param {Transferable[]} transferred */
export function send(message, transferred = []) {
  viewPort?.postMessage(message, { transfer: transferred });
}

/** @param {Uint8Array} progress An encoded `Progress` of the job. */
export function sendProgress(progress) {
  send({ kind: "progress", progress });
}

/** @param {string} name @param {Uint8Array<ArrayBuffer>} bytes */
export function offerDownload(name, bytes) {
  send({ kind: "download", name, blob: new Blob([bytes]) });
}

/** Yields to the event loop for a moment, so that the GPU's results can arrive. @returns {Promise<void>} */
export function pause() {
  return new Promise((resolve) => setTimeout(resolve, 10));
}

/** A message for the user about something that was thrown. @param {unknown} error */
export function describeError(error) {
  // A Rust panic throws an error with its own message, so a bare WebAssembly trap means a failed allocation.
  if (error instanceof WebAssembly.RuntimeError) return "It is too large for the memory that this browser gives a page";
  return error instanceof Error ? error.message : String(error);
}
