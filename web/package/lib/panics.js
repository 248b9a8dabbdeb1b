// A Rust panic leaves the module's memory in no known state, and its promises pending for ever. So
// a panic fails every call that is running, and every later one.

import { CellideError } from "./errors.js";

/** @type {Set<(error: Error) => void>} */
const rejecters = new Set();

/** @type {CellideError | undefined} */
let panic;

/**
 * The module calls this as it panics.
 *
 * @param {string} message
 * @returns {void}
 */
export function reportPanic(message) {
  panic = new CellideError("internal", `cellide has a bug, and must be loaded again: ${message}`);
  console.error(panic.message);
  for (const reject of rejecters) {
    reject(panic);
  }
}

/** @returns {void} */
export function throwIfPanicked() {
  if (panic) {
    throw panic;
  }
}

/**
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>} Its outcome, or the panic if that comes first.
 */
export function unlessPanicked(work) {
  return new Promise((resolve, reject) => {
    throwIfPanicked();
    rejecters.add(reject);
    work()
      .finally(() => rejecters.delete(reject))
      .then(resolve, reject);
  });
}
