// Draws the meshes of chunks with three.js, from their 8-byte vertices and the GLSL that bitvox ships.

import { quadIndices, shaders } from "bitvox";
import * as THREE from "three";

import { COLOURS, GRASS, GRASS_SIDE, LEAVES, SIDE, WATER, hash } from "./blocks.js";
import { RADIUS, table } from "./world.js";

const vertexShader = `${shaders.GLSL}
  in uvec2 words;
  uniform highp usampler2D corners;
  uniform mat4 modelMatrix, viewMatrix, projectionMatrix;
  uniform vec3 cameraPosition;
  uniform float pixel;
  out vec3 texel, light, fromEye;
  void main() {
    bitvox_block_vertex v = bitvox_unpack_block(words, texelFetch(corners, ivec2(bitvox_block_row(words), 0), 0));
    fromEye = modelMatrix[3].xyz + v.position - cameraPosition;
    fromEye = bitvox_expand(fromEye, v.outwards, vec4(0, 0, 0, 1), pixel);
    gl_Position = projectionMatrix * vec4(mat3(viewMatrix) * fromEye, 1);
    texel = vec3(v.uv, v.layer);
    light = vec3(v.sky_light, v.block_light, (0.45 + 0.55 * v.occlusion) * (0.8 + dot(v.normal, vec3(0.1, 0.2, 0.04))));
  }`;

const fragmentShader = `precision highp float;
  uniform highp sampler2DArray textures;
  uniform vec4 fog;
  in vec3 texel, light, fromEye;
  out vec4 colour;
  void main() {
    colour = texture(textures, texel);
    if (PASS == 1 && colour.a < 0.5) discard;
    if (PASS != 2) colour.a = 1.0;
    colour.rgb *= light.z * mix(0.12 + light.y * light.y * vec3(1.8, 1.45, 0.95), vec3(1), light.x * light.x);
    colour.rgb = mix(colour.rgb, fog.rgb, smoothstep(fog.a - 64.0, fog.a, length(fromEye)));
  }`;

/** Paints a speckled texture of 16 × 16 for each colour. */
function paintTextures() {
  const texels = new Uint8ClampedArray(4 * 256 * COLOURS.length);
  for (let n = 0; n < 256 * COLOURS.length; n++) {
    const [u, v, layer] = [n % 16, (n >> 4) % 16, n >> 8];
    const colour = COLOURS[layer === GRASS_SIDE && v < 2 + 3 * hash(u, 0) ? GRASS : layer];
    const alpha = layer === WATER ? 180 : layer === LEAVES && hash(n, 1) < 0.3 ? 0 : 255;
    texels.set([...[8, 4, 0].map((shift) => ((colour >> shift) & 15) * (15 + 3 * hash(n, 2))), alpha], 4 * n);
  }
  const textures = new THREE.DataArrayTexture(texels, 16, 16, COLOURS.length);
  textures.wrapS = textures.wrapT = THREE.RepeatWrapping;
  textures.minFilter = THREE.NearestMipmapLinearFilter;
  return Object.assign(textures, { generateMipmaps: true, needsUpdate: true });
}

const rows = table.corners();
const corners = new THREE.DataTexture(rows, rows.length / 4, 1, THREE.RGBAIntegerFormat, THREE.UnsignedIntType);
corners.needsUpdate = true;

/** The colour of the fog and the sky, and the distance at which the fog hides everything. */
export const AIR_FOG = new THREE.Vector4(0.7, 0.83, 0.96, (RADIUS - 1) * SIDE);
export const WATER_FOG = new THREE.Vector4(0.1, 0.25, 0.55, 36);
export const uniforms = {
  corners: { value: corners },
  textures: { value: paintTextures() },
  fog: { value: AIR_FOG },
  pixel: { value: 0 },
};

/** The materials of the opaque, cut-out and translucent passes. */
export const materials = [0, 1, 2].map((PASS) => {
  const code = { glslVersion: THREE.GLSL3, vertexShader, fragmentShader, defines: { PASS } };
  return new THREE.RawShaderMaterial({ ...code, uniforms });
});
materials[2].setValues({ transparent: true, depthWrite: false, side: THREE.DoubleSide, forceSinglePass: true });
// Expanded quads overlap by a sliver, so the stencil test lets water blend only once at each pixel.
materials[2].setValues({
  stencilWrite: true,
  stencilFunc: THREE.EqualStencilFunc,
  stencilZPass: THREE.InvertStencilOp,
});

export const scene = new THREE.Scene();
const sharedIndices = new THREE.BufferAttribute(quadIndices(12 * SIDE ** 3), 1);
const bounds = new THREE.Sphere(new THREE.Vector3().setScalar(SIDE / 2), SIDE);

/** Replaces the meshes of the chunk at `place`. @type {(place: number[], passes: Uint32Array[]) => void} */
export function show(place, passes) {
  hide(place);
  for (const [pass, words] of passes.entries()) {
    if (words.length === 0) continue;
    const geometry = new THREE.BufferGeometry().setAttribute("words", new THREE.BufferAttribute(words, 2));
    geometry.setIndex(sharedIndices).setDrawRange(0, (words.length / 8) * 6);
    geometry.boundingSphere = bounds;
    const mesh = Object.assign(new THREE.Mesh(geometry, materials[pass]), { name: String(place) });
    mesh.position.fromArray(place).multiplyScalar(SIDE);
    scene.add(mesh);
  }
}

/** @param {number[]} place */
export function hide(place) {
  for (const mesh of /** @type {THREE.Mesh[]} */ (scene.getObjectsByProperty("name", String(place)))) {
    // Disposing of a geometry would also delete the index buffer that all the others share.
    mesh.removeFromParent().geometry.setIndex(null).dispose();
  }
}
