// The test harness: a plain file server, a browser, and the native program to compare pictures with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";

import { PNG } from "pngjs";

import { TIMEOUT, launchChromium } from "./browsers.js";

export const root = resolve(import.meta.dirname, "../..");
const program = process.env.BITVOX ?? join(root, "target/debug/bitvox");
/** The parameters of an address that are no flags of the program. */
const PAGE_PARAMETERS = ["example", "backend", "walk", "orbit", "pin"];
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/**
 * Serves a temporary folder under /a/b/, with the page in `web`. The server ignores ranges and sends only Content-Type.
 *
 * A test may set `fault`, a function from a path to the answer that replaces the file: a status code, "page" for a web
 * page with status 200, "garbled" for the file with one bit flipped, or "silence". It may also set `emulation`, a
 * function that runs first in the view's worker, in each chunk builder and in each job's worker.
 */
export async function serve() {
  const folder = mkdtempSync(join(tmpdir(), "bitvox-web-"));
  symlinkSync(join(root, "target/web"), join(folder, "web"));
  const harness = { folder, requests: [], fault: () => undefined, emulation: undefined };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
    let bytes = path.startsWith("/a/b/") && (await readFile(join(folder, path.slice(5))).catch(() => undefined));
    let type = TYPES[extname(path)] ?? "application/octet-stream";
    const fault = harness.fault(path) ?? (bytes ? undefined : 404);
    if (fault === "silence") return request.socket.destroy();
    if (fault === "garbled") bytes[bytes.length >> 1] ^= 1;
    if (fault === "page") [bytes, type] = ["<!doctype html><title>Not found</title>", "text/html"];
    if (harness.emulation && /\/(view|worker)\.js$/.test(path)) bytes = `(${harness.emulation})();\n${bytes}`;
    const status = typeof fault === "number" ? fault : 200;
    harness.requests.push({ method: request.method, path, length: status === 200 ? bytes.length : 0 });
    response.writeHead(status, { "Content-Type": type });
    response.end(status === 200 ? bytes : "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  // Do not keep Node alive for the server, or the tests would hang when the browser fails to start.
  server.unref();
  const base = `http://127.0.0.1:${server.address().port}/a/b/`;

  return Object.assign(harness, {
    base,
    /** Runs the native program in the served folder, where it finds no installed Minecraft. */
    bitvox(words) {
      const env = { ...process.env, HOME: folder, XDG_DATA_HOME: folder, XDG_RUNTIME_DIR: folder };
      return execFileSync(program, words.split(" "), { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
    },
    /** Takes the native program's screenshot of the view that the page's URL describes. */
    async native(page, scene = "") {
      const query = [...new URL(page.url()).searchParams].filter(([name]) => !PAGE_PARAMETERS.includes(name));
      const flags = query.map(([name, value]) => (value ? `--${name}=${value}` : `--${name}`));
      const size = await page.evaluate(() => `${innerWidth * devicePixelRatio}x${innerHeight * devicePixelRatio}`);
      harness.bitvox(`screenshot native.png --size ${size} ${flags.join(" ")} ${scene}`.trim());
      return readFileSync(join(folder, "native.png"));
    },
    /** Waits for the page's complete view, and asserts that it matches the native screenshot of `scene`. */
    async assertNative(page, scene) {
      await ready(page);
      const different = difference(Buffer.from(await page.screenshot()), await harness.native(page, scene));
      assert.ok(different < 0.01, `${page.url()}: ${different}`);
    },
    stopServing() {
      server.close();
      rmSync(folder, { recursive: true });
    },
  });
}

/** Starts the file server and Chromium. @param {"webgl" | "webgpu" | "neither"} backend The best API on offer. */
export async function open(backend) {
  const harness = await serve();
  const browser = await launchChromium(backend);
  const { base } = harness;
  return Object.assign(harness, {
    browser,
    /** Opens a page. `emulation` runs before the page's scripts, and the other options go to Playwright. */
    async visit(address, { emulation, ...options } = {}) {
      const page = await browser.newPage({ viewport: { width: 480, height: 300 }, ...options });
      page.setDefaultTimeout(TIMEOUT);
      if (emulation) await page.addInitScript(emulation);
      page.foreignRequests = [];
      page.context().on("request", (it) => it.url().startsWith(base) || page.foreignRequests.push(it.url()));
      await page.goto(address.startsWith("http") ? address : base + address);
      return page;
    },
    /** Closes every page, and clears the server's injected faults. */
    async reset() {
      await Promise.all(browser.contexts().map((context) => context.close()));
      harness.fault = () => undefined;
      harness.emulation = undefined;
    },
    async close() {
      await browser.close();
      harness.stopServing();
    },
  });
}

/** Waits until the page's view is complete, and asserts that the page has not failed. */
export async function ready(page) {
  await page.waitForFunction(() => document.body && document.body.dataset.state !== "loading");
  assert.equal(await page.evaluate(() => document.querySelector("#failure").textContent), "");
}

/** Waits for the page to fail, and returns its error message. */
export async function failure(page) {
  await page.waitForSelector("body:not([data-state=loading])", { state: "attached" });
  assert.equal(await page.getAttribute("body", "data-state"), "failed");
  return page.innerText("#failure");
}

/** The button that has this accessible name. */
export function button(page, name) {
  return page.getByRole("button", { name, exact: true });
}

/** Clicks buttons by their accessible names, and waits for the complete view. */
export async function press(page, ...names) {
  for (const name of names) await button(page, name).click();
  await ready(page);
}

/** Presses a button of the Export panel, and returns the name and the bytes of the download. */
export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  await page.waitForSelector(`#news :text("Wrote ${file.suggestedFilename()}")`);
  return [file.suggestedFilename(), readFileSync(await file.path())];
}

/** Selects a part of the lighthouse in a page of 640 by 400 pixels. */
export async function selectLighthouse(page) {
  await ready(page);
  await press(page, "Select");
  await page.waitForSelector("[data-selection=picking]");
  await page.mouse.click(275, 200);
  await page.mouse.click(345, 235);
  await page.waitForSelector("[data-selection=made]");
  await ready(page);
}

export async function parameter(page, name) {
  await ready(page);
  return new URL(page.url()).searchParams.get(name);
}

export async function numbers(page, name) {
  return (await parameter(page, name)).split(",").map(Number);
}

/** The fraction of pixels in which two PNG files differ by more than `levels` in some colour channel. */
export function difference(first, second, levels = 16) {
  const [a, b] = [first, second].map((file) => PNG.sync.read(file));
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    count += [0, 1, 2].some((colour) => Math.abs(a.data[at + colour] - b.data[at + colour]) > levels);
  }
  return count / (a.width * a.height);
}
