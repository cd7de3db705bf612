// Tests of which graphics API the page chooses, and its fallback when one fails. Faults are emulated in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { failure, open, parameter, press, ready, root, selectLighthouse } from "./harness.js";

const VIEW = "web/?example&quality=low&effects=none&no-hud";
const LIGHTHOUSE = join(root, "examples/lighthouse.vox");
let harness;

before(async () => (harness = await open("webgpu")));
afterEach(() => harness.reset());
after(() => harness.close());

/** Makes every WebGPU render pipeline invalid, in a browser that has no `onuncapturederror`. */
function invalidPipelines() {
  delete GPUDevice.prototype.onuncapturederror;
  const create = GPUDevice.prototype.createRenderPipeline;
  GPUDevice.prototype.createRenderPipeline = function (descriptor) {
    return create.call(this, { ...descriptor, vertex: { ...descriptor.vertex, constants: { unknown: 1 } } });
  };
}

/** Emulates a driver that cannot compile a shader, by reporting an internal error when a pipeline is created. */
function internalError() {
  const { createRenderPipeline, pushErrorScope, popErrorScope } = GPUDevice.prototype;
  const scopes = [];
  Object.assign(GPUDevice.prototype, {
    pushErrorScope(filter) {
      scopes.push({ filter });
      pushErrorScope.call(this, filter);
    },
    createRenderPipeline(descriptor) {
      scopes.findLast((scope) => scope.filter === "internal").error = new GPUInternalError("too complex");
      return createRenderPipeline.call(this, descriptor);
    },
    async popErrorScope() {
      const { error } = scopes.pop();
      return (await popErrorScope.call(this)) ?? error ?? null;
    },
  });
}

/** Emulates a WebGPU adapter that fails to create a device. */
function noDevice() {
  GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error("no device"));
}

async function adapterOf(page) {
  await ready(page);
  return page.getAttribute("body", "data-adapter");
}

test("the address chooses the API and keeps the choice, and a bad choice is named", async () => {
  const page = await harness.visit(`${VIEW}&backend=webgl2`);
  assert.match(await adapterOf(page), /\(Gl\)/);
  assert.equal(await parameter(page, "backend"), "webgl2");
  await page.goto(`${harness.base}${VIEW}&backend=metal`);
  assert.match(await adapterOf(page), /WebGpu/);
  assert.match(await page.textContent("#problem"), /"backend" is ignored: it must be webgl2 or webgpu/);
});

test("WebKit gets WebGL2, unless the address asks for WebGPU", async () => {
  const webKit = "AppleWebKit/605.1.15 (KHTML, like Gecko)";
  const safari = `Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) ${webKit} Version/26.0 Safari/605.1.15`;
  const chromeOnIos = `Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) ${webKit} CriOS/140.0 Mobile/15E148`;
  for (const [userAgent, query, adapter] of [
    [safari, "", /\(Gl\)/],
    [chromeOnIos, "", /\(Gl\)/],
    [safari, "&backend=webgpu", /WebGpu/],
  ]) {
    const page = await harness.visit(VIEW + query, { userAgent });
    assert.match(await adapterOf(page), adapter);
    await page.close();
  }
});

for (const emulation of [invalidPipelines, internalError, noDevice]) {
  test(`with ${emulation.name}, the page is ready only once WebGL2 has drawn the scene`, async () => {
    harness.emulation = emulation;
    const page = await harness.visit(VIEW);
    assert.match(await adapterOf(page), /\(Gl\)/);
    await harness.assertNative(page, LIGHTHOUSE);
  });
}

test("a pipeline that fails after the first view keeps the view", async () => {
  const page = await harness.visit("web/?quality=low&view-distance=1500&effects=none&no-hud");
  assert.match(await adapterOf(page), /WebGpu/);
  const position = await parameter(page, "position");
  await page
    .workers()
    .find((worker) => worker.url().endsWith("view.js"))
    .evaluate(invalidPipelines);
  // The wireframe (F) needs new pipelines, and switching the mesher (M) ensures that meshes are still being built when
  // those pipelines fail.
  for (const key of ["m", "f"]) await page.keyboard.press(key);
  assert.match(await adapterOf(page), /\(Gl\)/);
  assert.equal(await parameter(page, "position"), position);
  await page.keyboard.press("f");
  await harness.assertNative(page);
});

test("with no API left to try, the page says why", async () => {
  harness.emulation = invalidPipelines;
  assert.match(await failure(await harness.visit(`${VIEW}&backend=webgpu`)), /backend=webgl2[^]*\nWebGPU: .*unknown/);
  harness.emulation = () => {
    const { getProgramParameter } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getProgramParameter = function (program, name) {
      return name !== this.LINK_STATUS && getProgramParameter.call(this, program, name);
    };
    WebGL2RenderingContext.prototype.getProgramInfoLog = () => "too many varyings";
  };
  assert.match(await failure(await harness.visit(`${VIEW}&backend=webgl2`)), /\nWebGL2: [^]*too many varyings/);
  harness.emulation = () => {
    const { useProgram } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.useProgram = function () {
      useProgram.call(this, null);
    };
  };
  assert.match(await failure(await harness.visit(`${VIEW}&backend=webgl2`)), /\nWebGL2: .*INVALID_OPERATION/);
});

test("a picture whose pipelines fail is refused, and not saved black", async () => {
  const page = await harness.visit("web/?example&quality=low&effects=none", { viewport: { width: 640, height: 400 } });
  await selectLighthouse(page);
  harness.emulation = invalidPipelines;
  await press(page, "Export", "Picture");
  await page.waitForSelector("#problem:not(:empty), #news :text('Wrote')");
  assert.match(await page.innerText("#problem"), /refused a command: .*unknown/);
});

test("WebGL2 takes flat varyings from the first vertex, where it can", async () => {
  harness.emulation = () => {
    const { getExtension } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getExtension = function (name) {
      const extension = getExtension.call(this, name);
      if (name !== "WEBGL_provoking_vertex") return extension;
      const provokingVertexWEBGL = (convention) => {
        self.convention = convention;
        extension?.provokingVertexWEBGL(convention);
      };
      return { FIRST_VERTEX_CONVENTION_WEBGL: 0x8e4d, provokingVertexWEBGL };
    };
  };
  const page = await harness.visit(`${VIEW}&backend=webgl2`);
  await harness.assertNative(page, LIGHTHOUSE);
  const view = page.workers().find((worker) => worker.url().endsWith("view.js"));
  assert.equal(await view.evaluate(() => self.convention), 0x8e4d);
});

test("Photo mode traces the view on WebGPU", async () => {
  const page = await harness.visit("web/?example&quality=low&effects=none", { viewport: { width: 320, height: 240 } });
  await ready(page);
  await page.keyboard.press("u");
  await page.getByText(/Photo: ([2-9]|\d\d+) of 256 samples|Photo: done/).waitFor();
  await ready(page);
});
