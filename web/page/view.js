// The worker that owns the viewer and the canvas, so that their work never blocks the page's main thread.

import { Page, initSync } from "./bitvox.js";
import { BACKEND_NAMES } from "./graphics.js";
import { MarkerFeed } from "./markers.js";
import { describeError } from "./outbox.js";
import { forgetFailures, onMissingPiece } from "./pieces.js";
import { files } from "./reader.js";
import { Recovery } from "./recovery.js";
import { Screens } from "./screens.js";
import { ScriptHost } from "./script-host.js";

/** @import { FromView, FromWorker, UserFile, Input, Launch, Status, ToView } from "./messages.js" */

/** How many graphics devices may fail in a row, with no complete view drawn in between. */
const MAX_DEVICE_FAILURES = 3;
/** The minimum interval of the chunk streaming steps that run between frames, in milliseconds. */
const MIN_STREAM_INTERVAL = 8;

/** Undefined for as long as a site's index cannot be read. @type {Page | undefined} */
let page;
/** The page's launch message, updated with its latest layout and the site's latest index. @type {Launch} */
let launch;
/** @type {Screens} */
let screens;
/** The markers of a published site. @type {MarkerFeed | undefined} */
let markers;
/** Resolves the pending request for a new canvas. @type {(canvas: OffscreenCanvas) => void} */
let receiveCanvas;
/** How many of the page's messages have been handled. */
let messagesHandled = 0;
/** How many devices have failed since the last complete view. */
let deviceFailures = 0;
let lastStreamTime = 0;
let lastStatus = "";
/** Whether the last status was of a complete view at rest, and so holds until the viewer wakes. */
let isStatusFinal = false;
let isDeviceLost = false;
let isStreamScheduled = false;
let queue = Promise.resolve();

const recovery = new Recovery(
  () => postAfterStatus({ kind: "checkSite" }),
  () => enqueue(reopenSite),
);
onMissingPiece((path) => recovery.add(path));

/** @param {FromView} message */
function postToPage(message) {
  postMessage(message);
}

/** @param {unknown} error */
function fail(error) {
  postToPage({ kind: "failed", text: describeError(error) });
  close();
}

/** Runs a task once all earlier ones have ended. @param {() => void | Promise<void>} task */
function enqueue(task) {
  queue = queue.then(task).catch(fail);
}

/** Sends the viewer's status to the page, if it has changed. @param {Page} page */
function postStatus(page) {
  const json = page.status();
  const hasMarkers = markers?.hasAnswered ?? true;
  const state = [json, messagesHandled, hasMarkers].join();
  if (state === lastStatus) return;
  lastStatus = state;
  /** @type {Status} */
  const status = JSON.parse(json);
  status.isReady &&= hasMarkers;
  isStatusFinal = status.isReady && status.isAtRest;
  if (status.isReady) {
    deviceFailures = 0;
    recovery.settle();
  }
  postToPage({ kind: "status", status, messagesHandled });
}

/**
 * Sends a message that may reload the page. The status is sent first, so that the address holds the current view.
 * @param {FromView} message
 */
function postAfterStatus(message) {
  enqueue(() => {
    if (page) postStatus(page);
    postToPage(message);
  });
}

/** @returns {Promise<OffscreenCanvas>} */
function requestCanvas() {
  postToPage({ kind: "needCanvas" });
  return new Promise((resolve) => (receiveCanvas = resolve));
}

/** Carries on with a new device, from the next graphics API if the current one cannot be relied on. */
async function replaceScreen() {
  if (!page) return;
  const before = screens.backend;
  const validationError = page.validationError();
  deviceFailures += 1;
  if (validationError !== undefined) screens.giveUp(validationError);
  else if (deviceFailures > MAX_DEVICE_FAILURES) screens.giveUp("the graphics device is lost and does not come back");
  const screen = await screens.open();
  let notice = "The graphics device failed, and has been restarted";
  if (screens.backend !== before) {
    notice = `${BACKEND_NAMES[before]} failed, so the page now draws with ${BACKEND_NAMES[screens.backend]}`;
    console.warn(notice, validationError);
    deviceFailures = 0;
  }
  page.replaceScreen(screen, notice);
  isDeviceLost = false;
}

function onDeviceLost() {
  if (isDeviceLost || !page) return;
  isDeviceLost = true;
  enqueue(replaceScreen);
}

function frame() {
  if (isDeviceLost || !page?.frame()) onDeviceLost();
  else if (!isStatusFinal || !page.isAtRest()) postStatus(page);
  // A hidden tab gets no frames, and so does not poll.
  markers?.poll();
  requestAnimationFrame(frame);
}

function stream() {
  if (!isDeviceLost) page?.stream();
  isStreamScheduled = false;
  lastStreamTime = performance.now();
}

/**
 * @param {FromWorker} message
 * @param {number} [builder] The sender's index if it is a chunk builder. Otherwise the sender is a job's worker.
 */
function onWorkerMessage(message, builder) {
  if (!page) return;
  const isFromJob = builder === undefined;
  switch (message.kind) {
    case "download":
      postToPage(message);
      break;
    case "progress":
      page.showJobProgress(message.progress);
      break;
    case "replies":
      for (const reply of message.replies) page.receive(builder ?? 0, reply);
      if (!isStreamScheduled) setTimeout(stream, lastStreamTime + MIN_STREAM_INTERVAL - performance.now());
      isStreamScheduled = true;
      break;
    case "missingPiece":
      recovery.add(message.path);
      break;
    case "notStarted":
      if (isFromJob) page.finishJob(false, "The job could not be started");
      postAfterStatus({ kind: "workerNotStarted", isFatal: !isFromJob });
      break;
    case "unopened":
      // A builder that cannot fetch the site's index is started again once the index is available.
      page.showProblem(message.text);
      break;
    case "cancelled":
      page.finishCancelledJob();
      break;
    case "done":
    case "failed":
      if (isFromJob) page.finishJob(message.kind === "done", message.text);
      else fail(message.text);
      break;
  }
}

/** Adds files to `files`, and describes them as `src/files.rs` expects. @param {UserFile[]} given */
function registerFiles(given) {
  const entry = (/** @type {File} */ file) => ({
    number: files.push(file) - 1,
    length: file.size,
    modified: Math.max(0, Math.round(file.lastModified)),
  });
  return Object.fromEntries(given.map(([path, file]) => [path, entry(file)]));
}

/** The names of the files and folders that were dropped or chosen. @param {UserFile[]} given */
function rootNames(given) {
  return [...new Set(given.map(([path]) => path.split("/")[0]))];
}

/** Opens the first scene. If that is a site whose index cannot be fetched, it is tried again later. */
async function openPage() {
  const screen = await screens.open();
  const { module, address, query, layout, site } = launch;
  const start = { address, query, layout, cores: navigator.hardwareConcurrency, site: site ? `./${site}` : null };
  try {
    page = new Page(new ScriptHost(module, screens, postToPage, onWorkerMessage), screen, JSON.stringify(start));
  } catch (error) {
    if (!recovery.hasMissingPieces) throw error;
    postToPage({ kind: "waiting", text: describeError(error) });
    return;
  }
  if (site) markers = new MarkerFeed((text) => page?.showMarkers(text));
  requestAnimationFrame(frame);
}

/** Opens the site again from its latest index, and keeps the view. */
async function reopenSite() {
  recovery.clear();
  forgetFailures();
  if (!page) return openPage();
  try {
    page.reopenSite(`./${launch.site}`);
  } catch (error) {
    if (recovery.hasMissingPieces) page.showProblem(describeError(error));
    // The new site cannot show the current view, for example because its dimension is gone. After a reload, the page
    // reports that and displays a view that the site does have.
    else postToPage({ kind: "reload" });
  }
}

/** @param {Input} input */
function handleInput(input) {
  if (input.kind === "layout") launch.layout = input;
  page?.handle(JSON.stringify(input));
}

/** @param {ToView} message */
async function onPageMessage(message) {
  if (message.kind === "launch") {
    launch = message;
    initSync({ module: launch.module });
    screens = new Screens(launch.backends, requestCanvas, onDeviceLost);
    await openPage();
  } else if (message.kind === "site") {
    launch.site = message.site;
    await reopenSite();
  } else if (message.kind === "input") handleInput(message.input);
  else if (message.kind === "open") page?.open(JSON.stringify(registerFiles(message.given)), rootNames(message.given));
  messagesHandled += 1;
  isStatusFinal = false;
  // The controls answer at once, even if the next frame is far off.
  const mayChangeControls = message.kind === "input" && ["control", "key"].includes(message.input.kind);
  if (page && mayChangeControls) postStatus(page);
}

addEventListener("error", (event) => {
  event.preventDefault();
  fail(event.error);
});

onmessage = (/** @type {MessageEvent<ToView>} */ { data }) => {
  // A task in the queue is waiting for the canvas.
  if (data.kind === "canvas") receiveCanvas(data.canvas);
  enqueue(() => onPageMessage(data));
};
