// Starts and stops the workers that the view's worker asks for. `subworker.js` is the other side.

/** @import { WorkerStart } from "./messages.js" */

/** The running workers, by the ids that the view has given them. @type {Map<number, Worker>} */
const workers = new Map();

/** @param {number} id @param {WorkerStart} start @param {MessagePort} port The worker's channel to the view. */
export function startWorker(id, start, port) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  workers.set(id, worker);
  // A worker's only message to the page says that its scripts have loaded.
  worker.onmessage = () => worker.postMessage(start, [port]);
  worker.onerror = () => port.postMessage({ kind: "notStarted" });
}

/** @param {number} id */
export function stopWorker(id) {
  workers.get(id)?.terminate();
  workers.delete(id);
}

export function stopAllWorkers() {
  for (const id of workers.keys()) stopWorker(id);
}
