// Owns Rust values in WebAssembly memory on behalf of JavaScript objects.

import { typeName } from "./arguments.js";

/** @type {FinalizationRegistry<{ address: number, drop: (address: number) => void }>} */
const finalizer = new FinalizationRegistry(({ address, drop }) => drop(address));

/**
 * The handles of the objects that the user passes back as arguments.
 * @type {WeakMap<object, { handle: Handle, className: string }>}
 */
const argumentHandles = new WeakMap();

/** The address of a Rust value, which is dropped by `free` or when the handle is garbage collected. */
export class Handle {
  #className;
  /** The address, or 0 after `free()`. */
  #address;
  #drop;

  /**
   * @param {string} className The owner's class, for error messages.
   * @param {number} address
   * @param {(address: number) => void} drop
   */
  constructor(className, address, drop) {
    this.#className = className;
    this.#address = address;
    this.#drop = drop;
    finalizer.register(this, { address, drop }, this);
  }

  /** Read this only after the user's callbacks have run, since they may free the value. */
  get address() {
    if (!this.#address) throw new Error(`this ${this.#className} has been freed`);
    return this.#address;
  }

  free() {
    if (!finalizer.unregister(this)) return;
    this.#drop(this.#address);
    this.#address = 0;
  }

  /**
   * Lets {@link Handle.ofArgument} find this handle from `owner`, whose class is `className`.
   * @param {object} owner
   * @param {string} className
   */
  attach(owner, className) {
    argumentHandles.set(owner, { handle: this, className });
  }

  /**
   * Returns the handle of an argument, or throws if the argument is not of the class `className`.
   * @param {string} name
   * @param {object} value
   * @param {string} className
   */
  static ofArgument(name, value, className) {
    const found = argumentHandles.get(value);
    if (found?.className === className) return found.handle;
    throw new TypeError(`${name} is of type ${typeName(value)}, but must be a ${className}`);
  }
}
