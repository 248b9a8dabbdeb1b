// Keeps awaited calls from overlapping.

import { unlessPanicked } from "./panics.js";

/** Runs calls one at a time, in the order in which they were made. */
export class Queue {
  /** @type {Promise<void>} */
  #last = Promise.resolve();

  /**
   * @template T
   * @param {() => Promise<T>} work
   * @returns {Promise<T>}
   */
  add(work) {
    const outcome = this.#last.then(() => unlessPanicked(work));
    // The queue must neither keep a result alive, nor stop at a failure.
    const ignore = () => {};
    this.#last = outcome.then(ignore, ignore);
    return outcome;
  }
}

/** The calls that may open WebGPU's device. If two overlapped, each would open its own. */
export const openings = new Queue();
