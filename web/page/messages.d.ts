// The messages between the page, the view's worker, and the workers that it starts.

import type { ControlValue, Interface } from "./interface.js";

/** A position or a size, in CSS pixels. */
export type Pair = [x: number, y: number];

/** The `Layout` of `src/page.rs`, which documents each field. */
export interface Layout {
  size: Pair;
  ratio: number;
  hasTouch: boolean;
  canLockPointer: boolean;
}

/** A graphics API, as the address names it. */
export type Backend = "webgpu" | "webgl2";

/** An input event for the viewer. `src/events.rs` documents each kind. */
export type Input =
  | ({ kind: "layout" } & Layout)
  | { kind: "key"; code: string; key: string; isDown: boolean; isRepeat: boolean; hasShift: boolean }
  | { kind: "point"; at: Pair }
  | { kind: "press"; button: number; isDown: boolean }
  | { kind: "wheel"; pixels: number; notches: number | null }
  | { kind: "mouse"; isCaptured: boolean }
  | { kind: "look"; by: Pair }
  | { kind: "finger"; id: number; phase: "down" | "moved" | "up" | "cancelled"; at: Pair }
  | { kind: "stick"; right: number; up: number; forward: number }
  | { kind: "control"; id: string; value: ControlValue }
  | { kind: "paste" | "problem"; text: string }
  | { kind: "revisit"; visit: number }
  | { kind: "leave" | "blur" };

/** One of the user's files. Its path starts with the name of the file or folder that was dropped. */
export type UserFile = [path: string, file: File];

export interface Status {
  /** Whether the complete view is on the screen. */
  isReady: boolean;
  /** Whether the viewer has stopped drawing, because nothing changes. */
  isAtRest: boolean;
  title: string;
  adapter: string;
  /** The query of an address that shows this view again, without its `?`. */
  query: string;
  /** The number of the present visit to a scene. Each has an entry in the browser's history. */
  visit: number;
  mode: "fly" | "walk" | "orbit" | "map";
  selection: "none" | "picking" | "made";
  hasHud: boolean;
  /** Whether the interface is laid out for a phone. */
  isCompact: boolean;
  /** Whether a click on the scene should lock the pointer. */
  clickCapturesMouse: boolean;
  interface: Interface;
}

export type FromDownload =
  { kind: "progress"; bytes: number } | { kind: "done"; module: WebAssembly.Module } | { kind: "failed"; text: string };

export interface Launch {
  kind: "launch";
  module: WebAssembly.Module;
  /** The graphics APIs to try, best first. */
  backends: Backend[];
  /** The page's address without its query, and the query without its `?`. */
  address: string;
  query: string;
  layout: Layout;
  /** The path of the site's index, or an empty string if the page is not a published site. */
  site: string;
}

export type ToView =
  | Launch
  | { kind: "canvas"; canvas: OffscreenCanvas }
  | { kind: "input"; input: Input }
  /** The site has been published again, with the index at this path. */
  | { kind: "site"; site: string }
  | { kind: "open"; given: UserFile[] };

export type Download = { kind: "download"; name: string; blob: Blob };

export type FromView =
  /** `messagesHandled` counts the page's messages that this status reflects. */
  | { kind: "status"; status: Status; messagesHandled: number }
  | { kind: "copy" | "failed"; text: string }
  /** The site cannot be opened for now, and the view keeps trying. */
  | { kind: "waiting"; text: string }
  /** `port` is the new worker's channel to the view. */
  | { kind: "startWorker"; id: number; start: WorkerStart; port: MessagePort }
  | { kind: "stopWorker"; id: number }
  /** A worker's scripts have not loaded. That is fatal for a chunk builder, but not for a job. */
  | { kind: "workerNotStarted"; isFatal: boolean }
  /** Pieces are missing, so the site may have been published again. */
  | { kind: "checkSite" }
  | { kind: "needCanvas" | "reload" | "releaseMouse" | "goBack" }
  | Download;

/** The first message to a builder, and the only one to a job's worker. */
export type WorkerStart = { module: WebAssembly.Module; files: File[] } & (
  { scene: Uint8Array; index: number; count: number } | { job: Uint8Array; backend: Backend }
);

export type FromWorker =
  | { kind: "replies"; replies: Uint8Array[] }
  | { kind: "progress"; progress: Uint8Array }
  | { kind: "done" | "failed"; text: string }
  /** A builder could not open its copy of the scene. */
  | { kind: "unopened"; text: string }
  | { kind: "missingPiece"; path: string }
  /** The worker's scripts have not loaded. */
  | { kind: "notStarted" }
  /** The job's worker has been stopped at the user's request. */
  | { kind: "cancelled" }
  | Download;

declare global {
  /** Only workers have this class, and TypeScript cannot load a worker's globals together with a page's. */
  class FileReaderSync {
    readAsArrayBuffer(blob: Blob): ArrayBuffer;
    readAsText(blob: Blob): string;
  }
}
