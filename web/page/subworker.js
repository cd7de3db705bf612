// The view's handle to a chunk builder or to a job's worker. The page's main thread starts those, because Firefox can
// hang for ever when a worker starts another. The view then talks to them through a channel of its own.

/** @import { FromView, FromWorker, WorkerStart } from "./messages.js" */

let nextId = 0;

/** @param {FromView} message @param {Transferable[]} transferred */
function postToPage(message, transferred = []) {
  postMessage(message, { transfer: transferred });
}

export class Subworker {
  #id = nextId++;
  #port;
  /** The messages that have not been sent yet. @type {Uint8Array[]} */
  #queue = [];

  /**
   * @param {WorkerStart} start
   * @param {(message: FromWorker) => void} onMessage Called with each message from the worker.
   */
  constructor(start, onMessage) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = ({ data }) => onMessage(data);
    postToPage({ kind: "startWorker", id: this.#id, start, port: port2 }, [port2]);
  }

  /** Sends a message. Those sent in one event loop task go as one batch. @param {Uint8Array} message */
  send(message) {
    this.#queue.push(message);
    if (this.#queue.length === 1) queueMicrotask(() => this.#flush());
  }

  #flush() {
    const messages = this.#queue.splice(0);
    const buffers = messages.map((message) => message.buffer);
    this.#port.postMessage(messages, buffers);
  }

  /** Ends the worker. No more of its messages are delivered. */
  stop() {
    this.#port.onmessage = null;
    this.#port.close();
    postToPage({ kind: "stopWorker", id: this.#id });
  }
}
