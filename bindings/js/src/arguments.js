// Checks what WebAssembly would silently convert. The library checks the rest.

/** @typedef {{ size: number[], strides: number[], span: number }} Layout `span` is the length it needs. */

/** @param {unknown} value */
function typeName(value) {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/**
 * Which of `types` an array is. It goes by name, so that one from another realm passes.
 * @template {{ name: string }} T
 * @param {string} name
 * @param {unknown} array
 * @param {T[]} types
 */
export function arrayType(name, array, types) {
  const found = typeName(array);
  const type = types.find((type) => type.name === found);
  if (type) return type;
  const names = types.map((type) => type.name).join(", ");
  throw new TypeError(`${name} is of type ${found}, but must be one of ${names}`);
}

/**
 * @template T
 * @param {T} options
 */
export function object(options) {
  if (typeof options === "object" && options !== null && !(Symbol.iterator in options)) return options;
  throw new TypeError(`options is of type ${typeName(options)}, but must be an object`);
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function flag(name, value = false) {
  if (typeof value === "boolean") return value;
  throw new TypeError(`${name} is of type ${typeName(value)}, but must be true or false`);
}

/**
 * @param {string} name
 * @param {unknown} list
 * @returns {number[]}
 */
function numbers(name, list) {
  if (typeof list !== "object" || list === null || !(Symbol.iterator in list)) {
    throw new TypeError(`${name} is of type ${typeName(list)}, but must be a list of numbers`);
  }
  return [.../** @type {Iterable<unknown>} */ (list)].map((item) => {
    if (typeof item === "number") return item;
    throw new TypeError(`${name} holds a value of type ${typeName(item)}, but must be a list of numbers`);
  });
}

/**
 * @param {string} name
 * @param {unknown} list
 * @param {number} least
 * @param {number} most
 */
export function integers(name, list, least, most) {
  const items = numbers(name, list);
  const stray = items.find((item) => !Number.isInteger(item) || item < least || item > most);
  if (stray === undefined) return items;
  throw new RangeError(`${name} holds ${stray}, but must hold whole numbers from ${least} to ${most}`);
}

/**
 * @param {string} name
 * @param {unknown} list
 */
export function triple(name, list) {
  const items = numbers(name, list);
  if (items.length === 3) return items;
  throw new RangeError(`${name} has length ${items.length}, but must have x, y and z`);
}

/**
 * @param {import("./api.js").Layout} options
 * @returns {Layout}
 */
export function layout(options) {
  /** @type {(name: string, list: unknown) => number[]} */
  const counts = (name, list) => integers(name, triple(name, list), 0, 2 ** 31 - 1);
  const size = counts("size", options.size);
  const strides = options.strides === undefined ? [1, size[0], size[0] * size[1]] : counts("strides", options.strides);
  const span = size.includes(0) ? 0 : size.reduce((sum, side, axis) => sum + (side - 1) * strides[axis], 1);
  return { size, strides, span };
}

/**
 * Without strides, an array of another length is most likely of another size.
 * @param {string} name
 * @param {{ length: number }} array
 * @param {Layout} layout
 * @param {boolean} isExact
 */
export function checkLength(name, { length }, { size, strides, span }, isExact) {
  if (isExact ? length === span : length >= span) return;
  const need = isExact ? "needs" : `with the strides [${strides.join(", ")}] needs`;
  throw new RangeError(`${name} has length ${length}, but the size [${size.join(", ")}] ${need} ${span}`);
}
