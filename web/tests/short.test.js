// The one case that CI runs.

import assert from "node:assert/strict";
import { test } from "node:test";

import { LIMIT, launch } from "./harness.js";
import { nativePairs } from "./native.js";
import { scatter } from "./scenes.js";

const SCENE = { count: 2000 };

for (const webgpu of [true, false]) {
  test(`a page ${webgpu ? "with" : "without"} WebGPU finds the native pairs`, LIMIT, async (t) => {
    const browser = await launch({ webgpu });
    t.after(browser.close);
    const tab = await browser.open();
    const { hash, count, report } = await tab.page.evaluate(async (scene) => {
      const { PairFinder } = await import("/package/index.js");
      const { scatter } = await import("/tests/scenes.js");
      const finder = await PairFinder.create({ backend: "prefer-gpu" });
      const { pairs, hash, report } = await finder.find(scatter(scene));
      return { hash, count: pairs.length / 2, report };
    }, SCENE);

    const expected = nativePairs(scatter(SCENE));
    assert.ok(expected.pairs > 1000);
    assert.deepEqual([count, hash], [expected.pairs, expected.hash]);
    assert.match(String(report.fallback), webgpu ? /^null$/ : /WebGPU/);
    assert.equal(report.backend, webgpu ? "gpu" : "cpu");
    tab.assertClean();
  });
}
