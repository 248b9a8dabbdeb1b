// Measures one size after another.

import { fullModule } from "../package/lib/full-module.js";
import { reply } from "./replies.js";

/** @import { Measurement } from "../messages.js" */

/**
 * @param {string} scene
 * @param {number[]} sizes
 * @returns {Promise<void>}
 */
export async function runBenchmark(scene, sizes) {
  const { measure, openDevice } = await fullModule();
  // The page has said already if there is no WebGPU.
  let hasGpu = await openDevice().then(
    () => true,
    () => false,
  );
  for (const bodies of sizes) {
    /** @type {Measurement} */
    const row = await measure(scene, bodies, hasGpu);
    if (row.failure) {
      hasGpu = false;
      reply({ kind: "notice", text: `Only the CPU is timed from here on, since ${row.failure}` });
    }
    reply({ kind: "measured", row });
  }
  reply({ kind: "finished" });
}
