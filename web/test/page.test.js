import assert from "node:assert/strict";
import { cpSync, readFileSync, readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { gzipSync } from "node:zlib";

import { PNG } from "pngjs";

import {
  difference,
  download,
  failure,
  numbers,
  open,
  parameter,
  press,
  ready,
  root,
  selectLighthouse,
} from "./harness.js";
import { writePack, writeWorld, zip } from "./world.js";

const LOW = "quality=low&view-distance=1500";
const ADAPTERS = { webgl: /\(Gl\)/, webgpu: /WebGpu/ };
let harness;

function describeBackend(backend, tests) {
  describe(backend, () => {
    before(async () => writeWorld(join((harness = await open(backend)).folder, "w")));
    afterEach(() => harness.reset());
    after(() => harness.close());
    tests(backend);
  });
}

/** Gives files or a folder to one of the page's file inputs, and waits for the complete view. */
async function openFiles(page, input, path) {
  await page.setInputFiles(input, path);
  await ready(page);
}

function onBothBackEnds(backend) {
  test("the terrain, a world's folder, a schematic and a model have the native picture", async () => {
    const page = await harness.visit(`web/?seed=7&${LOW}&no-hud`);
    await harness.assertNative(page);
    assert.match(await page.getAttribute("body", "data-adapter"), ADAPTERS[backend]);
    await openFiles(page, "#folders", join(harness.folder, "w"));
    await harness.assertNative(page, "w");
    assert.equal(await page.title(), "w - bitvox");
    await openFiles(page, "#files", join(root, "examples/cottage.schem"));
    assert.equal(await page.title(), "cottage.schem - bitvox");
    // Leave out the soft light effect, which goes on converging after the view is complete.
    const plain = await harness.visit("web/?example&quality=low&effects=shadows,light,glow&no-hud");
    await harness.assertNative(plain, join(root, "examples/lighthouse.vox"));
    assert.deepEqual([...page.foreignRequests, ...harness.requests.filter((it) => it.method !== "GET")], []);
  });

  test("an array of more than 255 labels has the native picture", async () => {
    const header = "{'descr': '<u2', 'fortran_order': False, 'shape': (10, 10, 10), }\n";
    const start = Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1");
    const labels = Uint16Array.from({ length: 1000 }, (_, index) => 1 + index);
    writeFileSync(join(harness.folder, "labels.npy"), Buffer.concat([start, Buffer.from(labels.buffer)]));
    const page = await harness.visit("web/?example&quality=low&effects=none&no-hud");
    await ready(page);
    await openFiles(page, "#files", join(harness.folder, "labels.npy"));
    await harness.assertNative(page, "labels.npy");
  });

  test("a selection gives a picture, an export and a list, as downloads", async () => {
    const page = await harness.visit("web/?example&quality=low&effects=none", {
      viewport: { width: 640, height: 400 },
    });
    await selectLighthouse(page);
    const files = {};
    await press(page, "Export");
    for (const kind of ["Picture", "Mesh", "Materials"]) {
      const [name, bytes] = await download(page, kind);
      files[name] = bytes;
    }
    assert.deepEqual(Object.keys(files), ["lighthouse-1.png", "lighthouse-1.glb", "lighthouse-1.csv"]);
    const { width, data } = PNG.sync.read(files["lighthouse-1.png"]);
    assert.ok(width === 640 && new Set(new Uint32Array(new Uint8Array(data).buffer)).size > 500);
    assert.equal(files["lighthouse-1.glb"].readUInt32LE(8), files["lighthouse-1.glb"].length);
    assert.match(files["lighthouse-1.csv"].toString(), /^material,count\n'\d{3} #/);
  });
}

describeBackend("webgpu", (backend) => {
  onBothBackEnds(backend);

  test("every effect has the native picture too", async () => {
    const effects = "shadows,detail,light,glow,mist,shafts,reflections";
    await harness.assertNative(
      await harness.visit(`web/?quality=medium&detail=64&view-distance=1500&effects=${effects}&no-hud`),
    );
  });
});

describeBackend("neither", () => {
  test("with no graphics it says so", async () => {
    const page = await harness.visit("web/");
    assert.match(await failure(page), /^This browser cannot draw the scene[^]*\nWebGL2: /);
  });

  test("the page is under 3 MB, gzipped", () => {
    const entries = readdirSync(join(root, "target/web"), { recursive: true, withFileTypes: true });
    const files = entries.filter((it) => it.isFile()).map((it) => readFileSync(join(it.parentPath, it.name)));
    const size = files.reduce((sum, file) => sum + gzipSync(file).length, 0);
    assert.ok(files.length > 10 && size < 3e6, `${size}`);
  });

  test("a file of the viewer that is cut short is named", async () => {
    const name = readdirSync(join(root, "target/web")).find((it) => it.startsWith("viewer-"));
    for (const file of ["wasm.bin", "unpack_bg.wasm", "touch.js", "bitvox.js"]) {
      cpSync(join(root, "target/web"), join(harness.folder, "copy"), { recursive: true });
      truncateSync(join(harness.folder, "copy", name, file), 1000);
      assert.match(await failure(await harness.visit("copy/")), new RegExp(`[ /]${file}(:| is damaged$)`));
    }
  });
});

describeBackend("webgl", (backend) => {
  onBothBackEnds(backend);

  test("each file of the viewer that is missing is named, however the host says so", async () => {
    const name = readdirSync(join(root, "target/web")).find((it) => it.startsWith("viewer-"));
    const files = readdirSync(join(root, "target/web", name)).filter((it) => !/\.(svg|txt)$/.test(it));
    for (const [place, file] of files.entries()) {
      harness.fault = (path) => (path.endsWith(`/${file}`) ? [404, "page", 403, "silence"][place % 4] : undefined);
      const page = await harness.visit("web/?example&quality=low&effects=none");
      const message = await failure(page);
      const named = files.filter((other) => new RegExp(`[ /]${other}\\b`).test(message));
      assert.deepEqual(named, [file], message);
      await page.close();
    }
  });

  test("ten notches of the wheel zoom 13.8 times, and a trackpad by its pixels", async () => {
    const page = await harness.visit("web/?example&quality=low&map=1&no-hud");
    await ready(page);
    await page.mouse.move(240, 150);
    for (let notch = 0; notch < 10; notch++) await page.mouse.wheel(0, -114);
    await page.waitForURL((url) => Math.abs(url.searchParams.get("map") - 1.3 ** 10) < 0.1);
    for (let step = 0; step < 40; step++) await page.dispatchEvent("canvas", "wheel", { deltaY: 0.25 });
    assert.ok(Math.abs((await numbers(page, "map"))[0] - 1.3 ** 9.9) < 0.1);
  });

  for (const [lack, emulation] of Object.entries({
    "no pointer lock": () => delete Element.prototype.requestPointerLock,
    "pointer lock refused": () => (Element.prototype.requestPointerLock = () => Promise.reject(new Error("No"))),
  })) {
    test(`with ${lack}, dragging looks round`, async () => {
      const page = await harness.visit(`web/?${LOW}&effects=none&position=0,700,0&look=90,-30&no-hud`, { emulation });
      await ready(page);
      await page.mouse.move(200, 100);
      await page.mouse.down();
      await page.mouse.move(300, 150, { steps: 2 });
      await page.mouse.up();
      await page.mouse.move(100, 100);
      assert.deepEqual(await numbers(page, "look"), [102, -36]);
    });
  }

  test("the command is copied, or shown to copy where the clipboard is refused or missing", async () => {
    const options = { viewport: { width: 640, height: 400 }, permissions: ["clipboard-read", "clipboard-write"] };
    const page = await harness.visit("web/?example&quality=low&effects=none", options);
    await press(page, "Export");
    await download(page, "Materials");
    const pressCopy = () => press(page, "Copy the command");
    await pressCopy();
    // The viewer's worker supplies the command, so it reaches the clipboard some time after the click.
    const command = await page.evaluate(async () => {
      while (!(await navigator.clipboard.readText()).startsWith("bitvox ")) await new Promise(requestAnimationFrame);
      return navigator.clipboard.readText();
    });
    assert.match(command, /^bitvox info examples\/lighthouse.vox/);
    assert.ok(await page.isHidden("dialog"));
    for (const emulation of [
      () => void (navigator.clipboard.writeText = () => Promise.reject(new Error("No"))),
      () => delete Navigator.prototype.clipboard,
    ]) {
      await page.evaluate(emulation);
      await pressCopy();
      await page.waitForSelector("dialog[open]");
      assert.equal(await page.evaluate(() => getSelection().toString()), command);
      await page.click("dialog button");
    }
  });

  test("keys and the mouse move and switch, and the link shows the same picture", async () => {
    const page = await harness.visit(`web/?${LOW}&position=0,700,0&look=90,-30&fov=<b>wide</b>&colour=red`);
    await ready(page);
    assert.match(await page.innerText("#problem"), /"fov".*<b>wide<\/b>.*\n.*"colour"/);
    await page.keyboard.down("w");
    await page.waitForURL((url) => parseFloat(url.searchParams.get("position")) > 5);
    await page.keyboard.up("w");
    for (const key of ["f", "m", "o", "Control+g"]) await page.keyboard.press(key);
    const names = ["wireframe", "mesher", "no-ao", "view"];
    assert.deepEqual(await Promise.all(names.map((it) => parameter(page, it))), ["", "binary-culled", "", null]);

    await press(page, "Dismiss");
    await page.waitForSelector("#problem", { state: "hidden" });
    await page.mouse.click(440, 100);
    await page.waitForFunction(() => document.pointerLockElement);
    await page.dispatchEvent("canvas", "pointermove", { pointerType: "mouse", movementX: 100, movementY: 50 });
    assert.deepEqual(await numbers(page, "look"), [102, -36]);
    for (const key of ["h", "h"]) await page.keyboard.press(key);
    assert.equal(await parameter(page, "no-hud"), "");
    assert.equal(await page.innerText("body"), "");
    const [link, picture] = [page.url(), await page.screenshot()];
    await page.close();
    const other = await harness.visit(link);
    await ready(other);
    assert.ok(difference(picture, await other.screenshot()) < 0.05);
  });

  test("a bad file gets the native message and the scene stays, and a dropped one opens", async () => {
    const page = await harness.visit(`web/?${LOW}`);
    await ready(page);
    await press(page, "Open", "Lighthouse");
    assert.equal(await parameter(page, "example"), "");
    writeFileSync(join(harness.folder, "<i>.vox"), "VOX nonsense");
    await openFiles(page, "#files", join(harness.folder, "<i>.vox"));
    const problem = await page.innerText("#problem p");
    assert.throws(() => harness.bitvox("info <i>.vox"), { stderr: `error: ${problem}\n` });
    assert.equal(await page.title(), "lighthouse.vox - bitvox");

    const bytes = [...readFileSync(join(root, "examples/cottage.schem"))];
    await page.evaluate((bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], "hut.schem"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, bytes);
    assert.equal(await parameter(page, "example"), null);
    assert.deepEqual([await page.title(), await page.textContent("#problem")], ["hut.schem - bitvox", ""]);
    assert.equal(new URL(page.url()).search, `?${LOW}`);

    const others = ["<i>.vox", "w/level.dat"].map((name) => join(harness.folder, name));
    await openFiles(page, "#files", [join(root, "examples/cottage.schem"), ...others]);
    assert.equal(await page.title(), "cottage.schem - bitvox");
    assert.match(await page.innerText("#problem"), /^a page cannot see .*\ncannot open <i>.vox/);
  });

  test("an orbit is still one after a reload, and its lens stays with it", async () => {
    const page = await harness.visit("web/?example&quality=low&effects=none");
    await ready(page);
    const link = page.url();
    await page.reload();
    await ready(page);
    assert.deepEqual([page.url(), await page.getAttribute("body", "data-mode")], [link, "orbit"]);
    await page.keyboard.press("c");
    assert.equal(await parameter(page, "fov"), null);
  });

  test("a zipped world opens, and a zipped pack gives it textures", async () => {
    writePack(join(harness.folder, "p"));
    const page = await harness.visit(`web/?${LOW}&no-hud`);
    await ready(page);
    await openFiles(page, "#files", zip(join(harness.folder, "w")));
    await harness.assertNative(page, "w.zip");
    const plain = await page.screenshot();
    await openFiles(page, "#files", zip(join(harness.folder, "p")));
    await harness.assertNative(page, "w.zip --pack p.zip");
    assert.ok(difference(plain, await page.screenshot()) > 0.1);
  });

  test("the picture follows the size and the pixel ratio, and comes back after a lost context", async () => {
    const page = await harness.visit(`web/?${LOW}&no-hud`, {
      // Start small and grow. LOD has hysteresis, so a view that had shrunk would keep too much detail.
      viewport: { width: 200, height: 100 },
      deviceScaleFactor: 2,
    });
    await ready(page);
    await page.evaluate(() => addEventListener("resize", () => (document.body.dataset.width = innerWidth)));
    await page.setViewportSize({ width: 260, height: 150 });
    await page.waitForSelector("[data-width='260']");
    await harness.assertNative(page);
    await (await harness.browser.newBrowserCDPSession()).send("Browser.crashGpuProcess");
    await page.waitForSelector("#news :text('has been restarted')", { state: "attached" });
    await harness.assertNative(page);
  });

  test("a site has the native picture, its dimensions and a map, and tries a piece again or names it", async () => {
    harness.bitvox("publish w -o site --viewer web");
    const seen = new Set();
    harness.fault = (path) => (/overworld_4/.test(path) && !seen.has(path) && seen.add(path) ? 503 : undefined);
    const bare = await harness.visit("site/?quality=low&no-hud");
    await harness.assertNative(bare, "w");
    assert.equal(seen.size, 1);
    await bare.close();

    const page = await harness.visit("site/?quality=low&effects=none&position=900,70,900");
    await ready(page);
    await press(page, "Go to", "The start");
    assert.equal(Math.floor((await numbers(page, "position"))[0]), 100);
    await press(page, "Map", "Go to");
    assert.equal(await parameter(page, "effects"), "none");
    await page.getByLabel("Place").fill("200 120");
    await press(page, "Go", "Remove the pin");
    const [scale] = await numbers(page, "map");
    await page.mouse.move(300, 100);
    await page.mouse.down();
    await page.mouse.move(300 - 80 * scale, 100);
    await page.mouse.up();
    await page.keyboard.press("p");
    assert.equal(await parameter(page, "map"), null);
    const [x, , z] = await numbers(page, "pin");
    assert.ok(Math.abs(x - 280) <= 1 && z === 120, `${[x, z]}`);
    await page.getByLabel("Dimension").selectOption("end");
    assert.equal(await parameter(page, "dimension"), "end");

    harness.fault = (path) => (/overworld_0_0_0/.test(path) ? 404 : undefined);
    await page.getByLabel("Dimension").selectOption("overworld");
    await ready(page);
    assert.match(await page.innerText("#problem"), /the piece data\/overworld_0_0_0-\S+: it is missing/);
  });
});
