// A plain file server, Chromium, and the program itself to compare with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, extname, join, resolve } from "node:path";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const root = resolve(import.meta.dirname, "../..");
const program = process.env.BITVOX ?? join(root, "target/debug/bitvox");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const SOFTWARE = "--use-angle=swiftshader --enable-unsafe-swiftshader --ignore-gpu-blocklist --enable-gpu";
export const FLAGS = {
  webgl: SOFTWARE,
  webgpu: `${SOFTWARE} --enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader`,
  neither: "--disable-gpu --disable-software-rasterizer --disable-3d-apis",
};

/** A folder that is served under /a/b/, with the page in `web`. It knows no ranges and sends no headers but the type. */
export async function open(backend) {
  const folder = mkdtempSync(join(tmpdir(), "bitvox-web-"));
  symlinkSync(join(root, "target/web"), join(folder, "web"));
  const stage = { folder, requests: [], fault: () => undefined };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
    const bytes = path.startsWith("/a/b/") && (await readFile(join(folder, path.slice(5))).catch(() => undefined));
    const status = stage.fault(path) ?? (bytes ? 200 : 404);
    stage.requests.push({ method: request.method, path, length: status === 200 ? bytes.length : 0 });
    response.writeHead(status, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(status === 200 ? bytes : "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const base = `http://127.0.0.1:${server.address().port}/a/b/`;
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  const browser = await chromium.launch({ executablePath, args: FLAGS[backend].split(" ") });

  return Object.assign(stage, {
    base,
    browser,
    async visit(address, options = {}) {
      const page = await browser.newPage({ viewport: { width: 480, height: 300 }, ...options });
      page.setDefaultTimeout(Number(process.env.BITVOX_WEB_TIMEOUT ?? 300_000));
      page.strays = [];
      page.context().on("request", (it) => it.url().startsWith(base) || page.strays.push(it.url()));
      await page.goto(address.startsWith("http") ? address : base + address);
      return page;
    },
    /** Runs the program in the folder, with no game installed. */
    bitvox(words) {
      const env = { ...process.env, HOME: folder, XDG_DATA_HOME: folder, XDG_RUNTIME_DIR: folder };
      return execFileSync(program, words.split(" "), { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
    },
    /** The program's picture of the view that a page's address has. */
    async native(page, scene = "") {
      const query = [...new URL(page.url()).searchParams].filter(([name]) => name !== "example");
      const flags = query.map(([name, value]) => (value ? `--${name}=${value}` : `--${name}`));
      const size = await page.evaluate(() => `${innerWidth * devicePixelRatio}x${innerHeight * devicePixelRatio}`);
      stage.bitvox(`screenshot native.png --size ${size} ${flags.join(" ")} ${scene}`.trim());
      return readFileSync(join(folder, "native.png"));
    },
    async close() {
      await browser.close();
      server.close();
      rmSync(folder, { recursive: true });
    },
  });
}

/** Waits for the complete view. */
export async function ready(page) {
  await page.waitForSelector("body:not([data-state=loading])", { state: "attached" });
  assert.equal(await page.textContent("#failure"), "");
}

export async function parameter(page, name) {
  await ready(page);
  return new URL(page.url()).searchParams.get(name);
}

export async function numbers(page, name) {
  return (await parameter(page, name)).split(",").map(Number);
}

/** The share of the pixels of two .png files that differ by more than some levels. */
export function difference(first, second, levels = 16) {
  const [a, b] = [first, second].map((file) => PNG.sync.read(file));
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    count += [0, 1, 2].some((colour) => Math.abs(a.data[at + colour] - b.data[at + colour]) > levels);
  }
  return count / (a.width * a.height);
}
