// A small game in an endless world. This file has the controls and the loop.

import * as THREE from "three";

import { NAMES, STONE, TORCH, WATER, groundAt } from "./blocks.js";
import * as display from "./display.js";
import { Player } from "./player.js";
import { World, table } from "./world.js";

export const world = new World(display);
export const player = new Player();
player.box.translate(new THREE.Vector3(0.5, groundAt(0, 0) + 1, 0.5));
export const camera = new THREE.PerspectiveCamera(70, 1, 0.1, 300);
camera.rotation.set(-0.15, 1.2, 0, "YXZ");
export const renderer = new THREE.WebGLRenderer({ stencil: true });
renderer.setTransparentSort((a, b) => a.z - b.z); // The nearest water is the one that blends.
document.body.append(renderer.domElement);

const keys = new Set();
let held = STONE;
addEventListener("keydown", ({ code }) => {
  keys.add(code);
  if (/Digit[1-9]/.test(code)) held = Number(code.at(-1));
  document.querySelector("output")?.replaceChildren(NAMES[held]);
});
addEventListener("keyup", ({ code }) => keys.delete(code));
addEventListener("blur", () => keys.clear());
addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("mousemove", ({ movementX, movementY }) => {
  if (!document.pointerLockElement) return;
  camera.rotation.y -= movementX / 400;
  camera.rotation.x = THREE.MathUtils.clamp(camera.rotation.x - movementY / 400, -Math.PI / 2, Math.PI / 2);
});
addEventListener("mousedown", ({ button }) => {
  if (!document.pointerLockElement) return renderer.domElement.requestPointerLock();
  const hit = table.castRay(camera.position, camera.getWorldDirection(new THREE.Vector3()), 6, world.get.bind(world));
  if (hit && button === 0) world.set(hit.voxel, 0);
  if (!hit || button !== 2 || ![0, WATER].includes(world.get(...hit.adjacent))) return;
  const cell = new THREE.Box3().setFromArray([...hit.adjacent, ...hit.adjacent.map((at) => at + 1)]);
  if (held === TORCH || held === WATER || !cell.intersectsBox(player.box)) world.set(hit.adjacent, held);
});

function resize() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
  display.uniforms.pixel.value = 2 / (camera.projectionMatrix.elements[5] * renderer.domElement.height);
}
addEventListener("resize", resize);
resize();

let previous = 0;
renderer.setAnimationLoop((time) => {
  /** @type {(more: string, less: string) => number} */
  const input = (more, less) => Number(keys.has(more)) - Number(keys.has(less));
  const walk = new THREE.Vector3(input("KeyD", "KeyA"), 0, input("KeyS", "KeyW")).setLength(5);
  walk.applyAxisAngle(camera.up, camera.rotation.y);
  player.update(world, walk, keys.has("Space"), Math.min((time - previous) / 1000, 0.05));
  previous = time;
  camera.position.copy(player.eye);
  world.follow(camera.position);

  const fog = world.get(...player.eye.floor()) === WATER ? display.WATER_FOG : display.AIR_FOG;
  display.uniforms.fog.value = fog;
  renderer.setClearColor(new THREE.Color().setRGB(fog.x, fog.y, fog.z, THREE.SRGBColorSpace));
  renderer.render(display.scene, camera);
});
