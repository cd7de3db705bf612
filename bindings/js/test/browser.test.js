import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";

import { build, context } from "esbuild";
import { chromium } from "playwright-core";

const folder = join(import.meta.dirname, "..");
let server, origin, browser;

before(async () => {
  server = await context({});
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1" });
  origin = `http://127.0.0.1:${port}`;
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
});

after(() => Promise.all([browser?.close(), server?.dispose()]));

/** Opens a page, and returns it with a list that collects its errors. */
async function open(path) {
  const page = await browser.newPage({ viewport: { width: 960, height: 600 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(origin + path);
  return { page, errors };
}

/** Runs in the page: starts a Worker and messages it at once, to check that a loading Worker loses no message. */
function askWorker([url, type]) {
  return new Promise((resolve, reject) => {
    const worker = new Worker(url, { type });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage(6);
  });
}

test("on a page, with no bundler", async () => {
  const { page } = await open("/test/");
  const run = async () =>
    (await import("/test/properties.js")).checkAll(await import("/node_modules/bitvox/src/index.js"), 7);
  assert.equal(await page.evaluate(run), true);
});

test("in a Web Worker, with no bundler", async () => {
  const { page } = await open("/test/");
  assert.equal(await page.evaluate(askWorker, ["/test/web-worker.js", "module"]), true);
});

test("bundled into a classic script, on a page and in a Web Worker", async () => {
  const contents = `import * as bitvox from "bitvox";
    import { checkAll } from "./test/properties.js";
    self.run = (seed) => checkAll(bitvox, seed);
    self.onmessage = ({ data }) => postMessage(run(data));`;
  await build({
    stdin: { contents, resolveDir: folder },
    bundle: true,
    minify: true,
    outfile: join(folder, "bundle.js"),
  });
  const { page } = await open("/test/");
  await page.addScriptTag({ url: "/bundle.js" });
  assert.equal(await page.evaluate(() => self.run(8)), true);
  assert.equal(await page.evaluate(askWorker, ["/bundle.js", "classic"]), true);
});

/** Opens the game. `game` is a handle to an object with the exports of its modules. */
async function openGame() {
  const { page, errors } = await open("/example/");
  const game = await page.evaluateHandle(async () => ({
    ...(await import("/example/main.js")),
    ...(await import("/example/blocks.js")),
    ...(await import("/example/display.js")),
    ...(await import("/test/cracks.js")),
  }));
  return { page, errors, game };
}

test("a flight through the game shows no background pixel, unless nothing closes the cracks", async (t) => {
  const { page, errors, game } = await openGame();
  const stops = Number(process.env.BITVOX_FLIGHT_STOPS ?? 3);
  const cracks = await game.evaluate(({ fly }, stops) => fly(stops, 6), stops);
  t.diagnostic(`background pixels in ${6 * stops} frames: ${JSON.stringify(cracks)}`);
  for (const way of ["blocks", "packed vertices", "orthographic"]) {
    assert.equal(cracks[way], 0, way);
    assert.ok(cracks[`${way}, not expanded`] > 0, way);
  }
  // SwiftShader sometimes culls a triangle that is almost edge-on, which leaves a gap that is no T-junction's.
  assert.ok(100 * cracks["watertight triangles"] < cracks["plain triangles"]);
  assert.deepEqual(errors, []);
  await page.close();
});

test("in the game, the player steps up a slab, stops at a wall, and places and digs a torch", async () => {
  const { page, errors, game } = await openGame();
  await game.evaluate(({ untilMeshed }) => untilMeshed());
  await page.screenshot({ path: process.env.BITVOX_EXAMPLE_PICTURE });
  // A platform in the sky, across the border of two chunks, with a slab and then a wall towards −z.
  await game.evaluate(({ world, player, camera, STONE, SLAB }) => {
    for (let z = -4; z < 4; z++) world.set([5, 70, z], STONE);
    for (const z of [-1, -2]) world.set([5, 71, z], SLAB);
    for (const y of [71, 72, 73]) world.set([5, y, -3], STONE);
    player.box.translate(player.eye.negate().add({ x: 5.5, y: 73, z: 3.5 }));
    camera.rotation.set(0, 0, 0);
  });
  await page.keyboard.down("KeyW");
  await page.waitForFunction(({ player }) => player.box.min.z < -1.99, game);
  await page.keyboard.up("KeyW");
  const feet = await game.evaluate(({ player }) => player.box.min.toArray());
  assert.deepEqual(
    feet.slice(1).map((at) => at.toFixed(1)),
    ["71.5", "-2.0"],
  );

  await page.mouse.click(480, 300);
  await page.waitForFunction(() => document.pointerLockElement);
  await page.keyboard.press("Digit9");
  await page.getByText("a torch").waitFor();
  /** Clicks a mouse button, and returns the brightest block light in the chunk behind the player. */
  const lightAfterClick = async (button, pitch) => {
    await game.evaluate(({ camera }, pitch) => camera.rotation.set(pitch, 0, 0), pitch);
    await page.mouse.down({ button });
    await page.mouse.up({ button });
    return game.evaluate(async ({ scene, untilMeshed }) => {
      await untilMeshed();
      const words = scene.getObjectByName("0,2,0").geometry.attributes.words.array;
      return Math.max(...words.map((word, n) => (n % 2 ? word >>> 24 : 0)));
    });
  };
  assert.ok((await lightAfterClick("right", 0.5)) > 100);
  await game.evaluate(({ player }) => player.box.translate({ x: 0, y: 0, z: 1 }));
  await page.waitForFunction(({ camera }) => camera.position.z > -1, game);
  assert.equal(await lightAfterClick("left", 0.4), 0);
  assert.deepEqual(errors, []);
  await page.close();
});
