// The worker that has the viewer and the canvas. Nothing that it does holds the page up.

import { Page, initSync, openScreen } from "./bitvox.js";
import { Crew } from "./crew.js";
import { describe } from "./outbox.js";
import { files } from "./reader.js";

/** @import { FromView, FromWorker, Given, Launch, ToView } from "./messages.js" */

/** How many devices in a row may fail before a view is complete. */
const MOST_LOSSES = 3;
/** The least milliseconds between two steps of streaming that no frame has called for. */
const STREAMING_PAUSE = 8;

/** @type {Page} */
let page;
let [heard, losses, streamed, lastStatus] = [0, 0, 0, ""];
let [isLost, isStreamingDue] = [false, false];

/** @param {FromView} message */
function tell(message) {
  postMessage(message);
}

/** @param {unknown} error */
function fail(error) {
  tell({ kind: "failed", text: describe(error) });
  close();
}

function report() {
  const json = page.status();
  if (json + heard === lastStatus) return;
  lastStatus = json + heard;
  const status = JSON.parse(json);
  if (status.isReady) losses = 0;
  tell({ kind: "status", status, heard });
}

function lose() {
  if (isLost) return;
  isLost = true;
  if (++losses > MOST_LOSSES) fail("The graphics device is lost and does not come back. Load the page again");
  else tell({ kind: "lost" });
}

function frame() {
  if (!isLost && page.frame()) report();
  else lose();
  requestAnimationFrame(frame);
}

/** @param {OffscreenCanvas} canvas */
function screenOf(canvas) {
  canvas.addEventListener("webglcontextlost", lose);
  return openScreen(canvas);
}

function stream() {
  if (!isLost) page.stream();
  [isStreamingDue, streamed] = [false, performance.now()];
}

/** @param {FromWorker} message @param {number} [builder] */
function hear(message, builder) {
  if (message.kind === "download") tell(message);
  else if (message.kind === "progress") page.followJob(message.done, message.steps, message.stage);
  else if (message.kind === "replies") {
    for (const reply of message.replies) page.receive(builder ?? 0, reply);
    if (!isStreamingDue) setTimeout(stream, streamed + STREAMING_PAUSE - performance.now());
    isStreamingDue = true;
  } else if (builder === undefined) page.endJob(message.kind === "done", message.text);
  else fail(message.text);
}

/** Numbers some more files, and lists them as `src/files.rs` has them. @param {Given[]} given */
function enter(given) {
  const entry = (/** @type {File} */ file) => ({
    number: files.push(file) - 1,
    length: file.size,
    modified: Math.max(0, Math.round(file.lastModified)),
  });
  return Object.fromEntries(given.map(([path, file]) => [path, entry(file)]));
}

/** @param {Given[]} given */
function roots(given) {
  return [...new Set(given.map(([path]) => path.split("/")[0]))];
}

/** @param {Launch} launch */
async function launch({ module, canvas, query, layout, given, site }) {
  initSync({ module });
  const screen = await screenOf(canvas);
  const path = site ? `./${site}` : roots(given)[0];
  const start = { query, layout, cores: navigator.hardwareConcurrency, path, given: enter(given) };
  page = new Page(new Crew(module, tell, hear), screen, JSON.stringify(start));
  requestAnimationFrame(frame);
}

/** @param {ToView} message */
async function obey(message) {
  if (message.kind === "launch") await launch(message);
  else if (message.kind === "input") page.handle(JSON.stringify(message.input));
  else if (message.kind === "open") page.open(JSON.stringify(enter(message.given)), roots(message.given));
  else {
    const screen = await screenOf(message.canvas).catch((error) => {
      throw new Error(`The graphics device is lost and does not come back. ${describe(error)}`);
    });
    page.replaceScreen(screen);
    isLost = false;
  }
  heard += 1;
}

addEventListener("error", (event) => {
  event.preventDefault();
  fail(event.error);
});

// Each message waits for the one before it.
let queue = Promise.resolve();
onmessage = ({ data }) => (queue = queue.then(() => obey(data)).catch(fail));
