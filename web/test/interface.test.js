// Tests of the page's controls, through their accessible names, at the sizes of a desktop and of a phone.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { button, download, numbers, open, parameter, press, ready, root } from "./harness.js";
import { writePack, writeWorld, zip } from "./world.js";

const CHEAP = "quality=low&effects=none&view-distance=1500&render-scale=0.3";
const DESKTOP = { viewport: { width: 900, height: 560 } };
const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
const COTTAGE = join(root, "examples/cottage.schem");
let harness;

before(async () => writeWorld(join((harness = await open("webgl")).folder, "w")));
afterEach(() => harness.reset());
after(() => harness.close());

async function visit(address, options) {
  const page = await harness.visit(address, options);
  await ready(page);
  return page;
}

/** Returns a function that moves fingers from some points to others, and waits for `meanwhile` before lifting them. */
async function fingersOf(page) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, points) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
  return async (from, to, meanwhile) => {
    await touch("touchStart", from);
    if (to) await touch("touchMove", to);
    await meanwhile?.();
    await touch("touchEnd", []);
  };
}

/** The fraction of the screen that has a background over the scene, and the size of the smallest text. */
function measureControls(page) {
  return page.evaluate(() => {
    const shown = [...document.querySelectorAll("body :not(canvas)")].filter((it) => it.checkVisibility());
    const hasBackground = (element) => getComputedStyle(element).backgroundColor !== "rgba(0, 0, 0, 0)";
    const boxes = shown.filter(hasBackground).map((element) => element.getBoundingClientRect());
    let covered = 0;
    for (let y = 0.5; y < innerHeight; y++) {
      for (let x = 0.5; x < innerWidth; x++) {
        covered += boxes.some((box) => x > box.left && x < box.right && y > box.top && y < box.bottom);
      }
    }
    const sizes = shown.map((element) => parseFloat(getComputedStyle(element).fontSize));
    const fits = boxes.every((box) => box.left >= 0 && box.right <= innerWidth);
    return { covered: covered / (innerWidth * innerHeight), smallestText: Math.min(...sizes), fits };
  });
}

test("the keyboard alone sets a seed, and the browser's Back and Forward return to each view", async () => {
  const page = await visit(`web/?${CHEAP}&seed=1&position=5,700,6`, DESKTOP);
  const first = page.url();
  await page.keyboard.press("k");
  await page.getByLabel("Seed").waitFor();
  for (const key of ["Tab", "Control+a", "4", "2", "Enter"]) await page.keyboard.press(key);
  assert.equal(await parameter(page, "seed"), "42");
  await page.keyboard.press("Escape");
  await page.getByLabel("Seed").waitFor({ state: "hidden" });
  await page.evaluate(() => (window.isFirstLoad = true));
  await page.goBack();
  await ready(page);
  assert.equal(page.url(), first);
  await page.goForward();
  assert.equal(await parameter(page, "seed"), "42");
  assert.ok(await page.evaluate(() => window.isFirstLoad));

  await press(page, "Camera: Flying");
  await page.reload();
  await ready(page);
  assert.equal(await page.getAttribute("body", "data-mode"), "walk");
});

test("Explain draws its bits over the ground and in its panel", async () => {
  const page = await visit(`web/?${CHEAP}`, DESKTOP);
  await press(page, "Explain");
  await press(page, "Next");
  assert.match(await page.getByRole("region", { name: "How it is meshed" }).innerText(), /Step 2 of[^]*[01]\s[01]/);
  assert.ok((await page.locator("#labels .digit").count()) > 4);
});

test("a model at rest draws no frames", async () => {
  harness.emulation = () => {
    const { bindFramebuffer } = WebGL2RenderingContext.prototype;
    self.passes = 0;
    WebGL2RenderingContext.prototype.bindFramebuffer = function (...words) {
      self.passes += 1;
      bindFramebuffer.apply(this, words);
    };
  };
  const page = await visit("web/?example&quality=low&effects=none");
  await page.waitForSelector("[data-resting=true]");
  const view = page.workers().find((worker) => worker.url().endsWith("view.js"));
  const [before, after] = await view.evaluate(async () => {
    const before = self.passes;
    for (let frame = 0; frame < 30; frame++) await new Promise(requestAnimationFrame);
    return [before, self.passes];
  });
  assert.ok(before > 0 && after === before, `${before} ${after}`);
});

test("a file that comes while the page loads opens, exports whole under an odd name, and can be cancelled", async () => {
  const house = join(harness.folder, "-house 家.schem");
  copyFileSync(COTTAGE, house);
  const page = await harness.visit(`web/?${CHEAP}`, DESKTOP);
  await page.setInputFiles("#files", house);
  await ready(page);
  await press(page, "Export");
  const [name, list] = await download(page, "Materials");
  harness.bitvox(`info ${COTTAGE} -o list.csv`);
  assert.deepEqual([name, list], ["-house 家-1.csv", readFileSync(join(harness.folder, "list.csv"))]);
  assert.ok((await download(page, "Print"))[1].length > 1000);

  // This job's worker never ends by itself.
  harness.emulation = () => {
    for (;;);
  };
  await press(page, "Mesh", "Cancel");
  await page.getByText("The export was cancelled").waitFor();
});

test("packs are listed and removed, and a scene whose file has changed stays", async () => {
  const house = join(harness.folder, "house.schem");
  copyFileSync(COTTAGE, house);
  writePack(join(harness.folder, "p"));
  const pack = zip(join(harness.folder, "p"));
  const page = await visit(`web/?${CHEAP}`, DESKTOP);
  await press(page, "Open");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Choose a file").click()]);
  await chooser.setFiles([house, pack]);
  await ready(page);
  await press(page, "Open", "Remove p.zip");
  assert.ok(await button(page, "Remove p.zip").isHidden());

  utimesSync(house, 1, 1);
  await page.setInputFiles("#files", pack);
  await ready(page);
  assert.match(await page.innerText("#problem"), /house.schem.*has changed/);
  assert.equal(await page.title(), "house.schem - bitvox");
});

test("on a phone, the controls are small and legible, and fingers look, move, zoom and switch", async () => {
  const page = await visit(`web/?${CHEAP}&position=0,700,0&look=0,0`, PHONE);
  const { covered, smallestText, fits } = await measureControls(page);
  assert.ok(covered > 0.03 && covered < 1 / 8 && smallestText >= 12 && fits, `${covered} ${smallestText}`);

  const swipe = await fingersOf(page);
  const { x, y } = await page.locator("#stick").boundingBox();
  const ahead = () => page.waitForURL((url) => Number(url.searchParams.get("position").split(",")[2]) < -5);
  await swipe([[x + 36, y + 36]], [[x + 36, y + 4]], ahead);
  await swipe([[150, 400]], [[250, 400]]);
  assert.ok((await numbers(page, "look"))[0] > 10);
  await swipe(
    [150, 250].map((x) => [x, 400]),
    [100, 300].map((x) => [x, 400]),
  );
  assert.ok(Math.abs((await numbers(page, "fov"))[0] - 35) < 1);
  for (const name of ["Wireframe", "Mesher: binary-greedy", "Occlusion"]) await button(page, name).tap();
  const values = await Promise.all(["wireframe", "mesher", "no-ao"].map((it) => parameter(page, it)));
  assert.deepEqual(values, ["", "binary-culled", ""]);

  const box = await button(page, "Map").boundingBox();
  await swipe([[box.x + 20, box.y + 20]], undefined, () => page.getByRole("tooltip").getByText("Look down").waitFor());
  assert.equal(await parameter(page, "map"), null);
});

test("on a phone, a hidden interface comes back, and every panel fits, scrolls and takes typing", async () => {
  const page = await visit(`web/?${CHEAP}&no-hud`, PHONE);
  await page.touchscreen.tap(200, 400);
  await button(page, "Show the controls").tap();
  for (const name of ["Open", "Export", "Help", "Settings"]) {
    await button(page, name).tap();
    await page.getByRole("heading", { name, exact: true }).waitFor();
    const { smallestText, fits } = await measureControls(page);
    assert.ok(smallestText >= 12 && fits, name);
  }
  await page.getByLabel("Seed").tap();
  await page.getByLabel("Seed").fill("42");
  await button(page, "Apply").tap();
  assert.equal(await parameter(page, "seed"), "42");

  await page.getByText("Effects", { exact: true }).tap();
  await page.getByLabel("Clouds", { exact: true }).tap();
  assert.equal(await parameter(page, "effects"), "clouds");
  const scrolled = () => page.evaluate(() => document.querySelector("#panel > .column").scrollTop);
  const before = await scrolled();
  const swipe = await fingersOf(page);
  await swipe([[200, 450]], [[200, 700]]);
  await page.waitForFunction((before) => document.querySelector("#panel > .column").scrollTop < before, before);
});

test("a visitor gets the world's name, four controls, a link to a place, and live markers", async () => {
  const write = (path, ...markers) =>
    writeFileSync(join(harness.folder, path), JSON.stringify({ groups: [{ name: "Players", markers }] }));
  const label = "<img src=x onerror=alert(1)>";
  write("m.json", { name: label, point: [100, 160] });
  harness.bitvox("publish w -o site --viewer web --markers m.json --title Ålesund");
  const page = await visit(`site/?${CHEAP}`, DESKTOP);
  assert.equal(await page.title(), "Ålesund");
  assert.equal(await page.getAttribute("meta[property='og:title']", "content"), "Ålesund");
  const controls = await page.locator("button:visible, select:visible").all();
  const names = await Promise.all(controls.map((control) => control.getAttribute("aria-label")));
  assert.deepEqual(names, ["Map", "Go to", "Dimension", "Help"]);

  await press(page, "Map");
  assert.equal(await page.locator("#labels").getByText(label).count(), 1);
  assert.equal(await page.locator("img").count(), 0);
  await page.mouse.click(500, 200);
  const link = await page.getByRole("link", { name: "Link to this place" }).getAttribute("href");
  const pin = await numbers(page, "pin");
  const other = await visit(link, PHONE);
  await other.getByText(`x ${pin[0]} y ${pin[1]} z ${pin[2]}`).waitFor();
  await other.close();

  write("site/markers.json", { name: "Alex", point: [200, 20, 200] });
  await page.locator("#labels").getByText("Alex").waitFor();
  writeFileSync(join(harness.folder, "site/markers.json"), '{ "groups": [\n{');
  await press(page, "Go to");
  await page.getByText(/not up to date.*line 2/).waitFor();
  await page.getByLabel("Place").fill("ale");
  await press(page, "Alex");
  assert.deepEqual(await numbers(page, "pin"), [200, 19, 200]);
});

test("on WebGL2, Photo mode says what it needs", async () => {
  const page = await visit(`web/?example&${CHEAP}`, DESKTOP);
  await page.keyboard.press("u");
  await page.getByText(/no Photo mode.*needs WebGPU/).waitFor();
});
