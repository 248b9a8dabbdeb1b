// The package in Chromium: on SwiftShader's WebGPU, with a lost device, and with no WebGPU.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { LIMIT, launch } from "./harness.js";
import { nativePairs } from "./native.js";
import { SEARCHES, argumentsOf, bruteForce, scatter } from "./scenes.js";

/** A tab whose globals `cellide` and `scenes` are the entry point and scenes.js. */
async function openWith(t, browser, entry) {
  const tab = await browser.open();
  t.after(() => tab.page.close());
  await tab.page.evaluate(async (entry) => {
    globalThis.cellide = await import(`/package/${entry}.js`);
    globalThis.scenes = await import("/tests/scenes.js");
  }, entry);
  return tab;
}

/* global cellide, scenes */

for (const webgpu of [true, false]) {
  const backend = webgpu ? "gpu" : "cpu";

  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    let browser;
    before(async () => (browser = await launch({ webgpu })));
    after(() => browser.close());

    test("overlapping searches by two finders give the native hashes", LIMIT, async (t) => {
      const tab = await openWith(t, browser, "index");
      const found = await tab.page.evaluate(async () => {
        const create = () => cellide.PairFinder.create({ backend: "prefer-gpu" });
        const finders = await Promise.all([create(), create()]);
        const search = async (each, index) => {
          const { hash, report } = await finders[index % 2].find(...scenes.argumentsOf(each));
          return [hash, report.backend, Boolean(report.adapter), Boolean(report.fallback)];
        };
        return Promise.all(Object.values(scenes.SEARCHES).map(search));
      });
      const hashes = Object.values(SEARCHES).map((each) => nativePairs(...argumentsOf(each)).hash);
      assert.deepEqual(
        found,
        hashes.map((hash) => [hash, backend, webgpu, !webgpu]),
      );
      assert.equal(await tab.loseDevices(), webgpu ? 1 : 0, "the finders share one device");
      const modules = tab.requests.filter((name) => name.endsWith(".wasm"));
      assert.deepEqual(modules, ["/package/wasm/search_bg.wasm"]);
      tab.assertClean();
    });

    test("a large search outgrows its first buffers, and lists are whole", LIMIT, async (t) => {
      const tab = await openWith(t, browser, "index");
      const scene = { count: 100_000, side: 35 };
      const found = await tab.page.evaluate(async (scene) => {
        const finder = await cellide.PairFinder.create({ backend: "prefer-gpu" });
        const small = scenes.scatter({ count: 500 });
        const refusal = await finder.find(small, { maxPairs: 5 }).catch((error) => error.code);
        const { indices } = await finder.neighbourLists(small);
        const { hash, report } = await finder.find(scenes.scatter(scene));
        return [refusal, indices.length, hash, report.backend];
      }, scene);
      const entries = bruteForce(scatter({ count: 500 })).length;
      assert.deepEqual(found, [
        "too-many-pairs",
        entries,
        nativePairs(scatter(scene)).hash,
        backend,
      ]);
      tab.assertClean();
    });

    test("a worker finds the native pairs", LIMIT, async (t) => {
      const tab = await openWith(t, browser, "index");
      const { hash, report, error } = await tab.page.evaluate(() => {
        const worker = new Worker("/tests/worker.js", { type: "module" });
        worker.postMessage(scenes.scatter({ count: 1000 }));
        return new Promise((resolve, reject) => {
          worker.onmessage = ({ data }) => resolve(data);
          worker.onerror = reject;
        });
      });
      assert.ifError(error);
      assert.deepEqual(
        [hash, report.backend],
        [nativePairs(scatter({ count: 1000 })).hash, backend],
      );
      tab.assertClean();
    });

    test("soft grains part with their restitution, in the full module alone", LIMIT, async (t) => {
      const tab = await openWith(t, browser, "simulation");
      const { status, speeds } = await tab.page.evaluate(async () => {
        await cellide.PairFinder.create();
        const options = { backend: "prefer-gpu" };
        const simulation = await cellide.Simulation.create(scenes.SOFT_IMPACT, options);
        const calls = [simulation.advance(80), simulation.state(), simulation.advance(Infinity)];
        const [, , status] = await Promise.all(calls);
        const { velocities } = await simulation.state();
        return { status, speeds: [-velocities[0], velocities[3]] };
      });
      assert.deepEqual([status.backend, status.steps, !status.fallback], [backend, 200, webgpu]);
      assert.ok(
        speeds.every((speed) => Math.abs(speed - 0.5) < 0.02),
        `speeds of ${speeds}`,
      );
      const modules = tab.requests.filter((name) => name.endsWith(".wasm"));
      assert.deepEqual(modules, ["/package/wasm/full_bg.wasm"]);
      tab.assertClean();
    });

    test("hard bodies run on the CPU, or refuse the GPU", LIMIT, async (t) => {
      const tab = await openWith(t, browser, "simulation");
      const outcomes = await tab.page.evaluate(async () => {
        const run = async (solver, backend) => {
          const scene = `solver.name = "${solver}"\nbodies = [{ count = 100, packing = 0.2 }]`;
          const simulation = await cellide.Simulation.create(scene, { backend });
          const status = await simulation.advance(5);
          return [status.backend, status.steps, status.fallback];
        };
        return Promise.all(
          ["impulse", "event", "rigid"].map(async (solver) => ({
            auto: await run(solver, "auto"),
            preferred: await run(solver, "prefer-gpu"),
            demanded: await run(solver, "gpu").catch((error) => error.code),
          })),
        );
      });
      for (const { auto, preferred, demanded } of outcomes) {
        assert.deepEqual([...auto.slice(0, 2), ...preferred.slice(0, 2)], ["cpu", 5, "cpu", 5]);
        assert.match(preferred[2], webgpu ? /only soft grains/ : /WebGPU/);
        assert.equal(demanded, webgpu ? "gpu" : "no-adapter");
      }
      tab.assertClean();
    });
  });
}

describe("with a lost device", () => {
  let browser;
  before(async () => (browser = await launch({ webgpu: true })));
  after(() => browser.close());

  for (const moment of ["between searches", "during a search"]) {
    test(`lost ${moment}: a finder moves to the CPU only if it may`, LIMIT, async (t) => {
      const tab = await openWith(t, browser, "index");
      const found = await tab.page.evaluate(async (moment) => {
        const bodies = scenes.scatter({ count: 1000 });
        const search = (finder) =>
          finder.find(bodies).then(
            ({ hash, report }) => [report.backend, hash, report.fallback],
            (error) => error.code,
          );
        const lenient = await cellide.PairFinder.create({ backend: "prefer-gpu" });
        const strict = await cellide.PairFinder.create({ backend: "gpu" });
        const first = [await search(lenient), await search(strict)];
        if (moment === "between searches") {
          await globalThis.loseDevices();
        } else {
          const { submit } = GPUQueue.prototype;
          GPUQueue.prototype.submit = function (commands) {
            GPUQueue.prototype.submit = submit;
            this.submit(commands);
            globalThis.loseDevices();
          };
        }
        return {
          first,
          lenient: [await search(lenient), await search(lenient)],
          strict: await search(strict),
          fresh: await search(await cellide.PairFinder.create({ backend: "gpu" })),
        };
      }, moment);

      const { hash } = nativePairs(scatter({ count: 1000 }));
      const onGpu = ["gpu", hash, null];
      assert.deepEqual([...found.first, found.fresh], [onGpu, onGpu, onGpu]);
      assert.equal(found.strict, "gpu");
      for (const outcome of found.lenient) {
        assert.deepEqual(outcome.slice(0, 2), ["cpu", hash]);
        assert.match(outcome[2], /the GPU failed/);
      }
      assert.equal(tab.warnings.filter((text) => /carrying on with the CPU/.test(text)).length, 1);
      tab.assertClean();
    });
  }

  test("soft grains are lost with it, and a new simulation opens another", LIMIT, async (t) => {
    const tab = await openWith(t, browser, "simulation");
    const outcomes = await tab.page.evaluate(async () => {
      const create = () => cellide.Simulation.create(scenes.SOFT_IMPACT, { backend: "prefer-gpu" });
      const outcome = (call) =>
        call.then(
          (status) => status.backend,
          (error) => error.code + " error",
        );
      const simulation = await create();
      const first = await outcome(simulation.advance(5));
      await globalThis.loseDevices();
      const lost = [await outcome(simulation.advance(5)), await outcome(simulation.state())];
      simulation.free();
      return [first, ...lost, await outcome((await create()).advance(5))];
    });
    assert.deepEqual(outcomes, ["gpu", "gpu error", "gpu error", "gpu"]);
    tab.assertClean();
  });
});

test("a browser that lacks the interface, and a download that fails once", LIMIT, async (t) => {
  const browser = await launch({ webgpu: false });
  t.after(browser.close);
  const tab = await browser.open();
  await tab.page.route("**/*.wasm", (route) => route.abort(), { times: 1 });
  const [failure, report] = await tab.page.evaluate(async () => {
    delete Navigator.prototype.gpu;
    const { PairFinder } = await import("/package/index.js");
    const failure = await PairFinder.create().catch(String);
    const finder = await PairFinder.create();
    return [
      failure,
      (await finder.find({ dim: 2, positions: new Float32Array(4), radii: 1 })).report,
    ];
  });
  assert.match(failure, /Failed to fetch/);
  assert.equal(report.backend, "cpu");
  assert.match(report.fallback, /WebGPU/);
});

test("an adapter with no optional features gives the native hash", LIMIT, async (t) => {
  const browser = await launch({ webgpu: true });
  t.after(browser.close);
  const tab = await openWith(t, browser, "index");
  const hash = await tab.page.evaluate(async () => {
    Object.defineProperty(GPUAdapter.prototype, "features", { get: () => new Set() });
    const finder = await cellide.PairFinder.create({ backend: "gpu" });
    return (await finder.find(scenes.scatter({ count: 5000 }))).hash;
  });
  assert.equal(hash, nativePairs(scatter({ count: 5000 })).hash);
  tab.assertClean();
});
