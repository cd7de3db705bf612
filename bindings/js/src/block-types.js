// Checks the types of a table's plain objects, and flattens them into numbers for `wasm/blocks.rs`. Rust checks the
// geometry.

import {
  checkBoolean,
  checkFields,
  checkInteger,
  checkIntegers,
  checkList,
  checkNumbers,
  checkTriple,
  locate,
} from "./arguments.js";

/** @import * as api from "./api.js" */

/** The steps that build a block. The numbers must match `BlockReader::block` in `wasm/blocks.rs`. */
const Step = {
  end: 0,
  cube: 1,
  cross: 2,
  fluid: 3,
  box: 4,
  quad: 5,
  quadWithUvs: 6,
  holds: 7,
  pass: 8,
  joined: 9,
  light: 10,
  lightBlocking: 11,
  collision: 12,
};
const FIELDS = [
  "cube",
  "cross",
  "fluid",
  "boxes",
  "quads",
  "holds",
  "pass",
  "joined",
  "light",
  "lightBlocking",
  "collision",
];
const BOX_FIELDS = ["min", "max", "layers"];
const PASSES = ["opaque", "cutout", "translucent"];
const LIGHT_BLOCKING = ["clear", "canopy", "bulky", "solid"];
const FULL_LEVEL = 8;

/** @param {api.BlockType[]} blocks */
export function encodeBlocks(blocks) {
  const numbers = blocks.flatMap((block, id) => {
    try {
      return [...steps(block)].flat();
    } catch (error) {
      throw locate(`block ${id}`, error);
    }
  });
  return new Float32Array(numbers);
}

/**
 * Yields the numbers of each step of one block.
 * @param {api.BlockType} block
 */
function* steps(block) {
  const {
    cube,
    cross,
    fluid,
    boxes = [],
    quads = [],
    holds,
    pass,
    light,
    lightBlocking,
    collision,
  } = checkFields("the block", block, FIELDS);
  if ([cube, cross, fluid].filter((field) => field !== undefined).length > 1) {
    throw new TypeError("a block may have only one of cube, cross and fluid");
  }
  if (fluid !== undefined && holds !== undefined) throw new TypeError("a fluid's source block cannot hold a fluid");
  if (cube !== undefined) yield [Step.cube, ...layers("cube", cube)];
  if (cross !== undefined) yield [Step.cross, checkInteger("cross", cross, 0, 0xffff)];
  if (fluid !== undefined) yield [Step.fluid, ...layers("fluid", fluid)];
  for (const [index, box] of checkList("boxes", boxes).entries()) {
    const name = `boxes[${index}]`;
    yield [Step.box, ...bounds(name, checkFields(name, box, BOX_FIELDS)), ...layers(`${name}.layers`, box.layers)];
  }
  for (const [index, quad] of checkList("quads", quads).entries()) {
    const name = `quads[${index}]`;
    const { corners, uvs, layer } = checkFields(name, quad, ["corners", "uvs", "layer"]);
    yield [uvs === undefined ? Step.quad : Step.quadWithUvs, ...fourPoints(`${name}.corners`, corners, 3)];
    if (uvs !== undefined) yield fourPoints(`${name}.uvs`, uvs, 2);
    yield [checkInteger(`${name}.layer`, layer, 0, 0xffff)];
  }
  if (holds !== undefined) {
    const { fluid, level = FULL_LEVEL } = checkFields("holds", holds, ["fluid", "level"]);
    yield [
      Step.holds,
      checkInteger("holds.fluid", fluid, 0, 0xffff),
      checkInteger("holds.level", level, 1, FULL_LEVEL),
    ];
  }
  if (pass !== undefined) yield [Step.pass, indexIn("pass", pass, PASSES)];
  if (checkBoolean("joined", block.joined)) yield [Step.joined];
  if (light !== undefined) yield [Step.light, checkInteger("light", light, 0, 15)];
  if (lightBlocking !== undefined) yield [Step.lightBlocking, indexIn("lightBlocking", lightBlocking, LIGHT_BLOCKING)];
  if (collision !== undefined) {
    const list = checkList("collision", collision);
    yield [Step.collision, checkInteger("the length of collision", list.length, 0, 0xffff)];
    for (const [index, box] of list.entries()) {
      const name = `collision[${index}]`;
      // A box of the block's shape may serve for collisions too.
      yield bounds(name, checkFields(name, box, BOX_FIELDS));
    }
  }
  yield [Step.end];
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string[]} choices
 */
function indexIn(name, value, choices) {
  if (choices.includes(value)) return choices.indexOf(value);
  throw new RangeError(`${name} is ${String(value)}, but must be one of ${choices.join(", ")}`);
}

/**
 * @param {string} name
 * @param {api.Layers} value
 */
function layers(name, value) {
  const list = checkIntegers(name, typeof value === "number" ? Array(6).fill(value) : value, 0, 0xffff);
  if (list.length === 6) return list;
  throw new RangeError(`${name} has length ${list.length}, but must be one layer or a list of six`);
}

/**
 * @param {string} name
 * @param {api.Box} box
 */
function bounds(name, box) {
  return [...checkTriple(`${name}.min`, box.min), ...checkTriple(`${name}.max`, box.max)];
}

/**
 * @param {string} name
 * @param {Iterable<Iterable<number>>} list
 * @param {number} axes
 */
function fourPoints(name, list, axes) {
  const points = checkList(name, list).map((point, index) => checkNumbers(`${name}[${index}]`, point));
  if (points.length === 4 && points.every((point) => point.length === axes)) return points.flat();
  throw new RangeError(`${name} must be four lists of ${axes} numbers`);
}
