// A worker that builds chunks, or that runs one job.

import { ChunkBuilder, initSync, runJob } from "./bitvox.js";
import { connect, describeError, send } from "./outbox.js";
import { onMissingPiece } from "./pieces.js";
import { files } from "./reader.js";

/** How many milliseconds a chunk builder works before it sends its results and checks for new messages. */
const TIME_SLICE = 4;

/** @param {unknown} error */
function fail(error) {
  send({ kind: "failed", text: describeError(error) });
}

/**
 * Runs a chunk builder in time slices, for as long as it has work.
 * @param {ChunkBuilder} builder
 * @param {MessagePort} view
 */
function runBuilder(builder, view) {
  // A message to ourselves schedules the next slice. A timer would wait at least 4 ms each time.
  const channel = new MessageChannel();
  let isScheduled = false;
  const schedule = () => {
    if (!isScheduled) channel.port2.postMessage(null);
    isScheduled = true;
  };
  channel.port1.onmessage = () => {
    const end = performance.now() + TIME_SLICE;
    let isBusy = true;
    while (isBusy && performance.now() < end) isBusy = builder.step();
    const replies = builder.takeReplies();
    const buffers = replies.map((reply) => reply.buffer);
    if (replies.length > 0) send({ kind: "replies", replies }, buffers);
    isScheduled = false;
    if (isBusy) schedule();
  };
  view.onmessage = (/** @type {MessageEvent<Uint8Array[]>} */ { data }) => {
    for (const message of data) builder.receive(message);
    schedule();
  };
}

/** @param {Uint8Array} scene @param {number} index @param {number} count @param {MessagePort} view */
function startBuilder(scene, index, count, view) {
  try {
    runBuilder(new ChunkBuilder(scene, index, count), view);
  } catch (error) {
    send({ kind: "unopened", text: describeError(error) });
  }
}

onMissingPiece((path) => send({ kind: "missingPiece", path }));

addEventListener("error", (event) => {
  event.preventDefault();
  fail(event.error);
});

onmessage = (/** @type {MessageEvent<import("./messages.js").WorkerStart>} */ { data, ports: [view] }) => {
  connect(view);
  initSync({ module: data.module });
  for (const file of data.files) files.push(file);
  if ("index" in data) return startBuilder(data.scene, data.index, data.count, view);
  const job = runJob(data.job, new OffscreenCanvas(1, 1), data.backend);
  job.then((text) => send({ kind: "done", text }), fail);
};

postMessage("loaded");
