// Flies over the example's world, and counts the pixels at which the background shows through the ground. It runs in
// the example's page.

import { Mesher, quadIndices, shaders } from "bitvox";
import * as THREE from "three";

import { DIRT, GRASS, LEAVES, SAND, SIDE, SLAB, STONE, TORCH, WATER, groundAt } from "../example/blocks.js";
import { materials, scene, uniforms } from "../example/display.js";
import { camera, renderer, world } from "../example/main.js";

/** Every chunk within this many blocks of the camera is drawn. */
const DRAWN = 100;
/** The clear colour, magenta, as a pixel's four bytes. */
const BACKGROUND = 0xffff00ff;

export async function untilMeshed() {
  while (world.isMeshing) await new Promise(requestAnimationFrame);
}

/** Whether a pixel looks below the horizon, along a ray that ends well under the ground while it is still in sight. */
function looksAtGround(view, x, y) {
  const { width, height } = renderer.domElement;
  const caster = new THREE.Raycaster();
  caster.setFromCamera(new THREE.Vector2((2 * x + 1) / width - 1, (2 * y + 1) / height - 1), view);
  const end = caster.ray.at(view.isOrthographicCamera ? 0.7 * DRAWN : DRAWN, new THREE.Vector3()).floor();
  const isGround = (y) => [STONE, DIRT, GRASS, SAND].includes(world.get(end.x, y, end.z));
  return caster.ray.direction.y < 0 && isGround(end.y) && isGround(end.y + 2);
}

/** Draws a scene, and returns the number of background pixels that should be ground. */
function countCracks(drawn, view, expands) {
  const { width, height } = renderer.domElement;
  uniforms.pixel.value = expands ? 2 / (view.projectionMatrix.elements[5] * height) : 0;
  renderer.setClearColor(0xff00ff);
  renderer.render(drawn, view);
  const gl = renderer.getContext();
  const pixels = new Uint32Array(width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
  let cracks = 0;
  // The rays of the top rows never end under the ground, and testing them all would be slow.
  const rows = view.isOrthographicCamera
    ? height
    : Math.min(height, (height / 2) * (1 - Math.tan(view.rotation.x) * view.projectionMatrix.elements[5]));
  for (let index = 0; index < width * rows; index++) {
    if (pixels[index] === BACKGROUND && looksAtGround(view, index % width, Math.floor(index / width))) cracks++;
  }
  return cracks;
}

const eye = { value: new THREE.Vector4() };
const packedMaterial = new THREE.RawShaderMaterial({
  glslVersion: THREE.GLSL3,
  uniforms: { pixel: uniforms.pixel, eye },
  vertexShader: `${shaders.GLSL}
    in uvec2 words;
    uniform mat4 modelMatrix, viewMatrix, projectionMatrix;
    uniform vec4 eye;
    uniform float pixel;
    void main() {
      bitvox_vertex v = bitvox_unpack_vertex(words);
      vec3 position = bitvox_expand(modelMatrix[3].xyz + v.position, v.outwards, eye, pixel);
      gl_Position = projectionMatrix * viewMatrix * vec4(position, 1);
    }`,
  fragmentShader: "out lowp vec4 colour; void main() { colour = vec4(1); }",
});
const stockMaterial = new THREE.MeshBasicMaterial();

/** Scenes of the cubes around a position: as packed vertices, as plain triangles and as watertight triangles. */
function cubeScenes(position) {
  const scenes = { packed: new THREE.Scene(), plain: new THREE.Scene(), watertight: new THREE.Scene() };
  const [middleX, , middleZ] = position.toArray().map((at) => Math.floor(at / SIDE));
  for (const [name, cubes] of Object.entries(scenes)) {
    const mesher = new Mesher({ ao: true, air: [WATER, SLAB, TORCH, LEAVES], watertight: name === "watertight" });
    for (let n = 0; n < 9 * 9 * 2; n++) {
      const [x, y, z] = [middleX + (n % 9) - 4, Math.floor(n / 81), middleZ + (Math.floor(n / 9) % 9) - 4];
      const { quads } = mesher.meshChunk((dx, dy, dz) => world.chunkAt([x + dx, y + dy, z + dz]));
      const geometry = new THREE.BufferGeometry();
      const mesh = new THREE.Mesh(geometry, name === "packed" ? packedMaterial : stockMaterial);
      if (name === "packed") {
        geometry.setAttribute("words", new THREE.BufferAttribute(mesher.vertices().opaque.slice(), 2));
        geometry.setIndex(new THREE.BufferAttribute(quadIndices(quads.length / 2), 1));
        geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(), 2 * SIDE);
        mesh.position.set(x, y, z).multiplyScalar(SIDE);
      } else {
        const { positions, indices } = mesher.triangles().opaque;
        geometry.setAttribute("position", new THREE.BufferAttribute(positions.slice(), 3));
        geometry.setIndex(new THREE.BufferAttribute(indices.slice(), 1));
        // With one matrix for all chunks, a corner that two of them share is projected to one point.
        geometry.translate(SIDE * x, SIDE * y, SIDE * z);
      }
      if (quads.length) cubes.add(mesh);
    }
    mesher.free();
  }
  return scenes;
}

/** Returns the total number of cracks in each way of drawing, over `stops` places with `turns` views at each. */
export async function fly(stops, turns) {
  renderer.setAnimationLoop(null);
  // A crack under water would be blended, and so not be counted.
  materials[2].visible = false;
  const flat = new THREE.OrthographicCamera(-24, 24, 15, -15, 0, DRAWN);
  const totals = {};
  for (let stop = 0; stop < stops; stop++) {
    const [x, z] = [61.3 * stop, -23.7 * stop];
    camera.position.set(x, Math.max(groundAt(x, z), 20) + [1.6, 9, 25][stop % 3], z);
    world.follow(camera.position);
    await untilMeshed();
    const { packed, plain, watertight } = cubeScenes(camera.position);
    for (let turn = 0; turn < turns; turn++) {
      camera.rotation.set([-0.1, -0.5, -1.1][turn % 3], 0.3 + 1.1 * turn + stop, 0);
      flat.position.set(x, 64, z);
      flat.rotation.set(-1.2 - 0.05 * (turn % 3), camera.rotation.y, 0, "YXZ");
      const count = (name, ...view) => (totals[name] = (totals[name] ?? 0) + countCracks(...view));
      for (const [suffix, expands] of [
        ["", true],
        [", not expanded", false],
      ]) {
        count(`blocks${suffix}`, scene, camera, expands);
        eye.value.set(...camera.position, 1);
        count(`packed vertices${suffix}`, packed, camera, expands);
        eye.value.set(...flat.getWorldDirection(new THREE.Vector3()), 0);
        count(`orthographic${suffix}`, packed, flat, expands);
      }
      count("watertight triangles", watertight, camera);
      count("plain triangles", plain, camera);
    }
    for (const mesh of [packed, plain, watertight].flatMap((cubes) => cubes.children)) mesh.geometry.dispose();
  }
  return totals;
}
