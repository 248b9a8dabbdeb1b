// The library's `interop` on a browser's device, through examples/interop.rs.

import assert from "node:assert/strict";
import { test } from "node:test";

import { LIMIT, launch } from "./harness.js";
import { bruteForce, scatter } from "./scenes.js";

test("a resident search lists the pairs, and tells how much room they need", LIMIT, async (t) => {
  const bodies = scatter({ count: 2000 });
  const records = [...bodies.radii].flatMap((radius, body) => [
    ...bodies.positions.subarray(3 * body, 3 * body + 3),
    radius,
  ]);
  const expected = bruteForce(bodies);
  // A resident search keeps close calls, so the scene must have none.
  assert.deepEqual(bruteForce(bodies, { margin: 4e-6 }), expected);

  const browser = await launch({ webgpu: true });
  t.after(browser.close);
  const tab = await browser.open();
  const [roomy, cramped] = await tab.page.evaluate(async (records) => {
    const example = await import("/tests/built/interop.js");
    await example.default();
    const search = async (capacity) => {
      const [needed, pairs] = await example.findPairs(Float32Array.from(records), capacity);
      return { needed, pairs: [...pairs] };
    };
    return [await search(10_000), await search(100)];
  }, records);

  assert.deepEqual(roomy, { needed: expected.length / 2, pairs: expected });
  assert.deepEqual([cramped.needed, cramped.pairs.length], [expected.length / 2, 200]);
  tab.assertClean();
});
