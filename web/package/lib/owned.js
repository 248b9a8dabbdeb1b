// The lifetime of an object in the module's memory.

import { CellideError } from "./errors.js";
import { throwIfPanicked } from "./panics.js";
import { Queue } from "./queue.js";

/** @template {{ free(): void }} T */
export class Owned {
  /** @type {T | undefined} */
  #inner;
  #name;
  #queue = new Queue();
  #waiting = 0;

  /**
   * @param {T} inner
   * @param {string} name The class that users know it by.
   */
  constructor(inner, name) {
    this.#inner = inner;
    this.#name = name;
  }

  /** @returns {T} */
  get() {
    throwIfPanicked();
    if (!this.#inner) {
      throw new CellideError("freed", `this ${this.#name} has been freed`);
    }
    return this.#inner;
  }

  /**
   * Uses the object once all earlier calls have finished.
   *
   * @template R
   * @param {(inner: T) => Promise<R>} work
   * @returns {Promise<R>}
   */
  enqueue(work) {
    const inner = this.get();
    this.#waiting += 1;
    return this.#queue
      .add(() => work(inner))
      .finally(() => {
        this.#waiting -= 1;
        if (!this.#inner && this.#waiting === 0) {
          throwIfPanicked();
          inner.free();
        }
      });
  }

  /**
   * Frees the object now, or after the last call that is waiting for it.
   *
   * @returns {void}
   */
  free() {
    if (this.#waiting === 0) {
      this.#inner?.free();
    }
    this.#inner = undefined;
  }
}

/**
 * @param {unknown} given What a constructor was called with.
 * @param {string} factory The call that users should make instead.
 * @returns {void}
 */
export function requireOwned(given, factory) {
  if (!(given instanceof Owned)) {
    throw new TypeError(`use "await ${factory}" in place of "new"`);
  }
}
