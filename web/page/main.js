// The page's main thread. It downloads the viewer, gives the view's worker the canvas and the input, and shows the
// viewer's status.

import { listenToHistory, reload, updateAddress } from "./address.js";
import { copy } from "./clipboard.js";
import { find, setText } from "./dom.js";
import { listenForFiles } from "./file-input.js";
import { backendsToTry } from "./graphics.js";
import { describeBrokenFiles, fetchLatestVersion, hasNewViewer, showFailure, versionOf } from "./hosting.js";
import { canLockPointer, listenToKeys, listenToMouse, listenToPointerLock } from "./keyboard-mouse.js";
import { showOverlay } from "./overlay.js";
import { showPanels } from "./panels.js";
import { listenForTooltips, listenToFingers, listenToStick } from "./touch.js";
import { startWorker, stopAllWorkers, stopWorker } from "./workers.js";

/** @import { FromDownload, FromView, UserFile, Input, Layout, Status, ToView } from "./messages.js" */

/** The highest device pixel ratio to render at. Higher ratios, as on phones, cost much time and add little detail. */
const MAX_PIXEL_RATIO = 2;

const { body } = document;
const backend = new URLSearchParams(location.search).get("backend");
/** The path of the site's index, if this page belongs to a published site. */
let site = find("[name=bitvox-site]", HTMLMetaElement).content;
const view = new Worker(new URL("view.js", import.meta.url), { type: "module" });
/** @type {Status | undefined} */
let status;
/** How many messages have been sent to the view's worker. */
let messagesSent = 0;
/**
 * The number of the last message that may change the picture. The page is not ready until the viewer has handled it.
 */
let lastChangingMessage = 0;
/**
 * The number of the last message from a control or from the browser's history. An older status would undo what the user
 * has just done there.
 */
let lastCommandMessage = 0;
/** The number of the last message that sent files to open. */
let lastOpeningMessage = 0;
/** Whether the view has been stopped for good. */
let hasEnded = false;
let isCheckingSite = false;

function stopViewer() {
  hasEnded = true;
  document.exitPointerLock?.();
  view.terminate();
  stopAllWorkers();
}

/** @param {string} text */
function fail(text) {
  if (hasEnded) return;
  stopViewer();
  showFailure(text);
}

function loadAgain() {
  stopViewer();
  body.dataset.state = "loading";
  reload();
}

/**
 * Stops the viewer when one of its files fails to load. Reloads the page if the host has a new viewer, and otherwise
 * shows the failure.
 * @param {string} [text] What is wrong, if that is known.
 */
async function failToLoad(text) {
  if (hasEnded) return;
  stopViewer();
  if (await hasNewViewer()) loadAgain();
  else showFailure(text ?? (await describeBrokenFiles()));
}

/** When a job's worker fails to start, reloads if the host has a new viewer. Otherwise only shows the cause. */
async function explainUnstartedJob() {
  if (await hasNewViewer()) loadAgain();
  else send({ kind: "problem", text: await describeBrokenFiles() });
}

/** If the site has been published again, switches to its new version and keeps the view. */
async function checkSite() {
  if (isCheckingSite) return;
  isCheckingSite = true;
  const latest = await fetchLatestVersion();
  isCheckingSite = false;
  if (!latest) return;
  if (latest.viewer !== versionOf(document)?.viewer) loadAgain();
  else if (latest.site !== site) {
    site = latest.site;
    post({ kind: "site", site });
  }
}

/** @param {ToView} message @param {Transferable[]} transferred */
function post(message, transferred = []) {
  if (hasEnded) return;
  view.postMessage(message, transferred);
  messagesSent += 1;
  if (message.kind === "input" && ["point", "leave", "blur"].includes(message.input.kind)) return;
  lastChangingMessage = Math.max(messagesSent, lastOpeningMessage);
  if (body.dataset.state === "ready") body.dataset.state = "loading";
}

/** @param {Input} input */
function send(input) {
  if (messagesSent > 0) post({ kind: "input", input });
}

/** Sends input whose effect the page shows already. @param {Input} input */
function sendCommand(input) {
  send(input);
  lastCommandMessage = messagesSent;
}

/** @returns {Layout} */
function layout() {
  const hasTouch = body.dataset.touch === "true";
  const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
  return { size: [innerWidth, innerHeight], ratio, hasTouch, canLockPointer: canLockPointer() };
}

function listenToLayout() {
  const changed = () => send({ kind: "layout", ...layout() });
  const watchRatio = () => {
    changed();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchRatio, { once: true });
  };
  watchRatio();
  addEventListener("resize", changed);
  listenToPointerLock(changed);
  body.dataset.touch = String(matchMedia("(pointer: coarse)").matches);
  const useTouch = () => {
    body.dataset.touch = "true";
    changed();
  };
  // Waiting for the end of the first touch keeps the controls from moving under the finger.
  addEventListener("touchend", useTouch, { once: true });
}

/** Replaces the canvas, and returns its offscreen handle. A canvas whose context was lost cannot be used again. */
function newCanvas() {
  const canvas = document.createElement("canvas");
  find("canvas", HTMLCanvasElement).replaceWith(canvas);
  listenToMouse(canvas, send, () => status);
  listenToFingers(canvas, send);
  return canvas.transferControlToOffscreen();
}

/**
 * Updates the HTML and the address from the viewer's status.
 * @param {Status} latest
 * @param {number} messagesHandled How many of this page's messages the viewer has handled.
 */
function showStatus(latest, messagesHandled) {
  status = latest;
  const isReady = latest.isReady && messagesHandled >= lastChangingMessage;
  const { mode, selection, adapter, hasHud: hud, isCompact: compact, isAtRest: resting } = latest;
  Object.assign(body.dataset, { mode, selection, adapter, hud, compact, resting });
  if (messagesHandled >= lastOpeningMessage) setText("#busy", "");
  setText("#failure", "");
  showOverlay(latest.interface.overlay);
  if (messagesHandled >= lastCommandMessage) {
    showPanels(latest.interface, (id, value) => sendCommand({ kind: "control", id, value }));
    const choice = backend === "webgpu" || backend === "webgl2" ? `&backend=${backend}` : "";
    updateAddress(`?${latest.query}${choice}`, latest.visit, isReady);
  }
  if (document.title !== latest.title) document.title = latest.title;
  body.dataset.state = isReady ? "ready" : "loading";
}

/** @param {MessageEvent<FromView>} event */
function onViewMessage({ data }) {
  switch (data.kind) {
    case "status":
      return showStatus(data.status, data.messagesHandled);
    case "failed":
      return fail(data.text);
    case "copy":
      return copy(data.text);
    case "releaseMouse":
      return document.exitPointerLock?.();
    case "goBack":
      return history.back();
    case "waiting":
      return showFailure(`${data.text}\nThe page keeps trying.`);
    case "checkSite":
      return checkSite();
    case "reload":
      return loadAgain();
    case "startWorker":
      return startWorker(data.id, data.start, data.port);
    case "stopWorker":
      return stopWorker(data.id);
    case "workerNotStarted":
      return data.isFatal ? failToLoad() : explainUnstartedJob();
    case "download":
      return saveFile(data.name, data.blob);
    case "needCanvas": {
      const canvas = newCanvas();
      return post({ kind: "canvas", canvas }, [canvas]);
    }
  }
}

/** Hands a file to the user as a download. @param {string} name @param {Blob} blob */
function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Opens files, as soon as they are listed and the viewer has started. @param {Promise<UserFile[]>} found */
async function open(found) {
  if (hasEnded) return;
  lastChangingMessage = lastOpeningMessage = Infinity;
  body.dataset.state = "loading";
  setText("#busy", "Opening…");
  const [listing] = await Promise.allSettled([found, launched]);
  if (listing.status === "rejected") send({ kind: "problem", text: `Cannot open that: ${listing.reason.message}` });
  else if (listing.value.length === 0) send({ kind: "problem", text: "There is no file in that" });
  else post({ kind: "open", given: listing.value });
  lastChangingMessage = lastOpeningMessage = messagesSent;
}

/** Downloads the viewer. On failure, the promise never settles. @returns {Promise<WebAssembly.Module>} */
function download() {
  const worker = new Worker(new URL("download.js", import.meta.url), { type: "module" });
  return new Promise((resolve) => {
    worker.onerror = () => failToLoad();
    worker.onmessage = (/** @type {MessageEvent<FromDownload>} */ { data }) => {
      if (data.kind === "progress") find("progress", HTMLProgressElement).value += data.bytes;
      else if (data.kind === "done") resolve(data.module);
      else failToLoad(`Cannot download the viewer: ${data.text}`);
    };
  }).finally(() => worker.terminate());
}

async function launch() {
  find("#unserved", HTMLElement).remove();
  if (!("transferControlToOffscreen" in HTMLCanvasElement.prototype)) {
    throw new Error("This browser cannot draw from a worker. Try a recent Chrome, Edge, Firefox or Safari");
  }
  view.onmessage = onViewMessage;
  view.onerror = () => failToLoad();
  const hasStyleSheet = getComputedStyle(body).getPropertyValue("--accent") !== "";
  if (!hasStyleSheet) return failToLoad();
  listenToLayout();
  listenToKeys(send);
  listenToStick(send);
  listenForTooltips();
  listenToHistory((visit) => sendCommand({ kind: "revisit", visit }), loadAgain);
  if (!site) listenForFiles(open);
  const module = await download();
  const address = location.origin + location.pathname;
  const query = location.search.slice(1);
  post({ kind: "launch", module, backends: backendsToTry(backend), address, query, layout: layout(), site });
}

/** Settles once the view's worker has been told to start. */
const launched = launch().catch((error) => fail(error.message));
