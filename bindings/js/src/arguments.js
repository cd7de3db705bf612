// Checks the arguments that WebAssembly would silently convert. The Rust code checks the rest.
// Each `name` parameter is the argument's name, for the error message.

/**
 * `span` is the length of the shortest array that can hold the layout.
 * @typedef {{ size: number[], strides: number[], span: number }} Layout
 */

/** @param {unknown} value */
export function typeName(value) {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/**
 * Returns the member of `types` that is the array's type, or throws. Types are compared by name, so that an array
 * from another realm, such as an iframe, is accepted.
 * @template {{ name: string }} T
 * @param {string} name
 * @param {unknown} array
 * @param {T[]} types
 */
export function checkArrayType(name, array, types) {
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
export function checkObject(options, name = "options") {
  if (typeof options === "object" && options !== null && !(Symbol.iterator in options)) return options;
  throw new TypeError(`${name} is of type ${typeName(options)}, but must be an object`);
}

/**
 * Throws if an object has a field that is not one of `fields`. A misspelt field would otherwise be ignored.
 * @template {object} T
 * @param {string} name
 * @param {T} object
 * @param {string[]} fields
 */
export function checkFields(name, object, fields) {
  const unknown = Object.keys(checkObject(object, name)).find((field) => !fields.includes(field));
  if (unknown === undefined) return object;
  throw new TypeError(`${name} has the field ${unknown}, but may have only ${fields.join(", ")}`);
}

/**
 * Throws if a call that has no options was given some, which would otherwise be ignored.
 * @param {string} call
 * @param {unknown} options
 */
export function checkNoOptions(call, options) {
  if (options !== undefined) throw new TypeError(`${call} takes no options`);
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function checkBoolean(name, value = false) {
  if (typeof value === "boolean") return value;
  throw new TypeError(`${name} is of type ${typeName(value)}, but must be true or false`);
}

/**
 * @param {string} name
 * @param {unknown} list
 * @returns {number[]}
 */
export function checkNumbers(name, list) {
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
 * @param {number} min
 * @param {number} max
 */
export function checkIntegers(name, list, min, max) {
  const items = checkNumbers(name, list);
  const invalid = items.find((item) => !isInteger(item, min, max));
  if (invalid === undefined) return items;
  throw new RangeError(`${name} holds ${invalid}, but must hold whole numbers from ${min} to ${max}`);
}

/**
 * @param {string} name
 * @param {unknown} list
 */
export function checkTriple(name, list) {
  const items = checkNumbers(name, list);
  if (items.length === 3) return items;
  throw new RangeError(`${name} has length ${items.length}, but must have x, y and z`);
}

/**
 * @param {string} name
 * @param {unknown} list
 * @param {number} min
 * @param {number} max
 */
export function checkIntegerTriple(name, list, min = -(2 ** 31), max = 2 ** 31 - 1) {
  // Meshing a stored chunk checks 54 triples, so accept the usual kind without the general checks.
  if (Array.isArray(list) && list.length === 3) {
    const [x, y, z] = list;
    if (isInteger(x, min, max) && isInteger(y, min, max) && isInteger(z, min, max)) return [x, y, z];
  }
  return checkIntegers(name, checkTriple(name, list), min, max);
}

/**
 * @param {unknown} value
 * @param {number} min
 * @param {number} max
 * @returns {value is number}
 */
function isInteger(value, min, max) {
  return typeof value === "number" && Number.isInteger(value) && value >= min && value <= max;
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function checkNumber(name, value) {
  if (typeof value === "number") return value;
  throw new TypeError(`${name} is of type ${typeName(value)}, but must be a number`);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {number} min
 * @param {number} max
 */
export function checkInteger(name, value, min, max) {
  if (isInteger(value, min, max)) return value;
  throw new RangeError(`${name} is ${checkNumber(name, value)}, but must be a whole number from ${min} to ${max}`);
}

/**
 * @template T
 * @param {string} name
 * @param {T} value
 */
export function checkFunction(name, value) {
  if (typeof value === "function") return value;
  throw new TypeError(`${name} is of type ${typeName(value)}, but must be a function`);
}

/**
 * Returns the items of a list of anything.
 * @template T
 * @param {string} name
 * @param {Iterable<T>} list
 */
export function checkList(name, list) {
  if (typeof list === "object" && list !== null && Symbol.iterator in list) return [...list];
  throw new TypeError(`${name} is of type ${typeName(list)}, but must be a list`);
}

/**
 * Returns an error whose message starts by saying where it arose.
 * @param {string} place
 * @param {unknown} error
 */
export function locate(place, error) {
  if (error instanceof Error) error.message = `${place}: ${error.message}`;
  return error;
}

/**
 * @param {import("./api.js").Layout} options
 * @returns {Layout}
 */
export function parseLayout(options) {
  const size = checkIntegerTriple("size", options.size, 0);
  const strides =
    options.strides === undefined ? [1, size[0], size[0] * size[1]] : checkIntegerTriple("strides", options.strides, 0);
  const span = size.includes(0) ? 0 : size.reduce((sum, side, axis) => sum + (side - 1) * strides[axis], 1);
  return { size, strides, span };
}

/**
 * Throws if the array is too short for the layout. With `isExact`, also throws if it is too long: when the caller
 * gave no strides, a different length most likely means a wrong size.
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
