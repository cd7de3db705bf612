// Tests of a published site whose host fails, or that is published again while its page is open.

import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { failure, numbers, open, parameter, ready, root } from "./harness.js";
import { writeWorld } from "./world.js";

const LOOK = "quality=low&effects=none&threads=2";
const SAND = 12;
const PIECE = /\/data\/(?!index)/;
let harness;

before(async () => {
  harness = await open("webgl");
  writeWorld(join(harness.folder, "grass"));
  writeWorld(join(harness.folder, "sand"), SAND);
  harness.bitvox("publish grass -o grass-site --viewer web");
  harness.bitvox("publish sand -o sand-site --viewer web");
});
afterEach(() => harness.reset());
after(() => harness.close());

/** Serves a copy of the folder `name` as `site`, replacing whatever was served there. */
function host(name) {
  rmSync(join(harness.folder, "site"), { recursive: true, force: true });
  cpSync(join(harness.folder, name), join(harness.folder, "site"), { recursive: true });
}

/** Renames the hosted site's viewer folder, as publishing with a new version of bitvox would. */
function renameViewer() {
  const site = join(harness.folder, "site");
  const viewer = readdirSync(site).find((name) => name.startsWith("viewer-"));
  renameSync(join(site, viewer), join(site, "viewer-1"));
  writeFileSync(
    join(site, "index.html"),
    readFileSync(join(site, "index.html"), "utf8").replaceAll(viewer, "viewer-1"),
  );
}

/** Opens the hosted site, and sets `window.isFirstLoad` so that a test can detect a reload. */
async function visit(query) {
  const page = await harness.visit(`site/?${LOOK}&${query}`);
  await page.evaluate(() => (window.isFirstLoad = true));
  return page;
}

/** Waits until the page shows the complete scene named `title`, with no error message. */
async function recovered(page, title) {
  await page.waitForFunction((title) => {
    const hasProblem = document.querySelector("#problem")?.textContent !== "";
    return document.title === title && document.body.dataset.state === "ready" && !hasProblem;
  }, title);
  assert.doesNotMatch(await page.textContent("#news"), /cannot read/);
}

/** Pastes coordinates into the page, which moves the camera there even when the controls are hidden. */
function paste(page, text) {
  return page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, text);
}

for (const answer of [404, 403, "page"]) {
  test(`an open page moves to the new site at the same view, where old pieces get ${answer}`, async () => {
    host("grass-site");
    const page = await visit("position=3000,70,3000&look=40,-50&no-hud");
    await ready(page);
    host("sand-site");
    harness.fault = (path) => (existsSync(join(harness.folder, path.slice("/a/b/".length))) ? undefined : answer);
    await paste(page, "200 120");
    await recovered(page, "sand");
    const [x, y, z] = await numbers(page, "pin");
    assert.ok(x === 200 && y > 0 && y < 14 && z === 120, `${[x, y, z]}`);
    assert.equal((await numbers(page, "look"))[0], 40);
    assert.ok(await page.evaluate(() => window.isFirstLoad));
    await harness.assertNative(page, "sand");
  });
}

test("an open page moves to a new viewer too, when it needs a piece or a worker", async () => {
  host("grass-site");
  const far = await visit("position=3000,70,3000&look=40,-50&no-hud");
  await ready(far);
  const near = await visit("position=20,50,20");
  await ready(near);
  host("sand-site");
  renameViewer();
  await paste(far, "200 45 120");
  await recovered(far, "sand");
  assert.deepEqual(await numbers(far, "look"), [40, -50]);
  await harness.assertNative(far, "sand");
  assert.equal(Math.floor((await numbers(far, "position"))[0]), 200);
  await far.close();
  await near.getByLabel("Dimension").selectOption("end");
  await recovered(near, "sand");
  assert.equal(await parameter(near, "dimension"), "end");
});

test("a page from a cache, whose index or viewer has gone, moves to the new site", async () => {
  const stalePage = readFileSync(join(harness.folder, "grass-site/index.html"));
  for (const hasNewViewer of [false, true]) {
    host("sand-site");
    if (hasNewViewer) renameViewer();
    const path = join(harness.folder, "site/index.html");
    const newPage = readFileSync(path);
    writeFileSync(path, stalePage);
    harness.fault = () => void writeFileSync(path, newPage);
    const page = await harness.visit(`site/?${LOOK}&position=20,50,20`);
    await recovered(page, "sand");
    assert.deepEqual(await numbers(page, "position"), [20, 50, 20]);
    await harness.reset();
  }
});

for (const [answer, cause, pieces] of [
  [503, "the host answers with status 503", /overworld_0_0_0/],
  ["silence", "the host does not answer", PIECE],
  ["garbled", "it is damaged", /overworld_0_0_0/],
]) {
  test(`a hole fills and its notice goes, once the host stops giving ${answer}`, async () => {
    host("grass-site");
    harness.fault = (path) => (pieces.test(path) ? answer : undefined);
    const page = await visit("position=20,50,20&look=130,-40&no-hud");
    await ready(page);
    assert.match(await page.textContent("#problem"), new RegExp(`the piece data/\\S+: ${cause}`));
    // Let one of the page's retries fail before the host recovers.
    await page.waitForResponse((response) => response.url().includes("/site/?"));
    harness.fault = () => undefined;
    await recovered(page, "grass");
    assert.ok(await page.evaluate(() => window.isFirstLoad));
    await harness.assertNative(page, "grass");
  });
}

test("a model's site opens once its index comes, and fills once its pieces do", async () => {
  const lighthouse = join(root, "examples/lighthouse.vox");
  harness.bitvox(`publish ${lighthouse} -o model-site --viewer web`);
  host("model-site");
  harness.fault = (path) => (path.includes("/data/") ? 404 : undefined);
  const page = await visit("no-hud");
  assert.match(await failure(page), /the piece data\/index-\S+: it is missing/);
  harness.fault = (path) => (PIECE.test(path) ? 404 : undefined);
  await page.waitForSelector("[data-state=ready] #problem:not(:empty)", { state: "attached" });
  harness.fault = () => undefined;
  await recovered(page, "lighthouse.vox");
  assert.ok(await page.evaluate(() => window.isFirstLoad));
  await harness.assertNative(page, "model-site");
});

test("every piece that is missing is named, whichever worker misses it", async () => {
  host("grass-site");
  const missed = new Set();
  harness.fault = (path) => (/overworld_0_[01]_[01]-/.test(path) && missed.add(basename(path)) ? 404 : undefined);
  const page = await visit("position=128,50,128");
  await ready(page);
  const problem = await page.innerText("#problem");
  assert.equal(missed.size, 4);
  for (const name of missed) assert.ok(problem.includes(name), problem);
});
