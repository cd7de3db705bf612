// What the viewer's Rust code asks of the scripts: workers that build chunks, a worker for a job, and whatever only
// the page's main thread can do.

import { files } from "./reader.js";
import { Subworker } from "./subworker.js";

/** @import { Backend, FromView, FromWorker } from "./messages.js" */

/** `src/scripts.rs` imports this class's methods. It lives in the view's worker. */
export class ScriptHost {
  /** @type {Subworker[]} */
  #builders = [];
  /** The worker of the latest job. @type {Subworker | undefined} */
  #job;

  /**
   * @param {WebAssembly.Module} module The compiled viewer, which each new worker instantiates.
   * @param {{ backend: Backend }} screens Says which graphics API the view draws with.
   * @param {(message: FromView) => void} postToPage
   * @param {(message: FromWorker, builder?: number) => void} onMessage Called with each message from a worker, and
   *   with the worker's index if it is a chunk builder.
   */
  constructor(module, screens, postToPage, onMessage) {
    this.module = module;
    this.screens = screens;
    this.postToPage = postToPage;
    this.onMessage = onMessage;
  }

  /**
   * Replaces the chunk builders. A worker's memory never shrinks, so each scene gets new workers.
   * @param {Uint8Array} scene The encoded scene request.
   * @param {number} count
   */
  startBuilders(scene, count) {
    for (const builder of this.#builders) builder.stop();
    this.#builders = Array.from({ length: count }, (_, index) => {
      const start = { module: this.module, files, scene, index, count };
      return new Subworker(start, (message) => this.onMessage(message, index));
    });
  }

  /** @param {number} builder @param {Uint8Array} message */
  sendToBuilder(builder, message) {
    this.#builders[builder].send(message);
  }

  /** Runs an encoded job in a new worker, which ends with the job. @param {Uint8Array} job */
  startJob(job) {
    const { backend } = this.screens;
    const worker = new Subworker({ module: this.module, files, job, backend }, (message) => {
      if (message.kind === "done" || message.kind === "failed") worker.stop();
      this.onMessage(message);
    });
    this.#job = worker;
  }

  cancelJob() {
    this.#job?.stop();
    // The Rust code that has called this cannot be entered again until it returns.
    queueMicrotask(() => this.onMessage({ kind: "cancelled" }));
  }

  /** @param {string} text */
  copy(text) {
    this.postToPage({ kind: "copy", text });
  }

  releaseMouse() {
    this.postToPage({ kind: "releaseMouse" });
  }

  goBack() {
    this.postToPage({ kind: "goBack" });
  }
}
