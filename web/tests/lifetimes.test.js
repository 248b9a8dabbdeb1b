// Who owns which memory, and for how long.

import assert from "node:assert/strict";
import { test } from "node:test";

import { fullModule } from "../dist/package/lib/full-module.js";
import { BroadPhase, NeighbourFinder, PairFinder, Simulation } from "../dist/package/simulation.js";
import { SOFT_IMPACT, bruteForce, scatter } from "./scenes.js";

const bodies = scatter({ count: 300 });

test("a search copies its arrays at once, even if it must wait its turn", async () => {
  const finder = await PairFinder.create();
  const reused = scatter({ count: 300 });
  const expected = [];
  const searches = [2, 3, 4].map((seed) => {
    reused.positions.set(scatter({ count: 300, seed }).positions);
    expected.push(bruteForce(reused));
    return finder.find(reused);
  });
  reused.positions.fill(NaN);
  const failing = finder.find(reused);
  const last = finder.find(bodies);
  finder.free();
  await assert.rejects(failing, { code: "body" });
  const found = await Promise.all([...searches, last]);
  assert.deepEqual(
    found.map(({ pairs }) => [...pairs]),
    [...expected, bruteForce(bodies)],
  );
});

test("a result has a buffer of its own", async () => {
  const finder = await PairFinder.create();
  const { pairs } = await finder.find(bodies);
  await finder.find(scatter({ count: 50_000 }));
  finder.free();
  assert.equal(pairs.buffer.byteLength, pairs.byteLength);
  assert.deepEqual([...pairs], bruteForce(bodies));
});

test("an object that was freed says so, and may be freed again", async () => {
  const { dim, positions } = bodies;
  for (const [object, use] of [
    [await PairFinder.create(), (finder) => finder.find(bodies)],
    [await NeighbourFinder.create(), (finder) => finder.find({ dim, positions }, { cutoff: 1 })],
    [await BroadPhase.create({ dim }), (phase) => phase.update()],
    [await Simulation.create(SOFT_IMPACT), (simulation) => simulation.advance(1)],
  ]) {
    await use(object);
    object.free();
    object.free();
    const message = `this ${object.constructor.name} has been freed`;
    await assert.rejects(async () => use(object), { code: "freed", message });
  }
});

test("searches and freed finders leave no memory behind", async () => {
  const { memory } = await (await fullModule()).default();
  const many = scatter({ count: 20_000, double: true, side: 1000 });
  const sizes = [];
  for (let round = 0; round < 15; round++) {
    const finder = await PairFinder.create();
    const search = finder.find(many, { against: many });
    finder.free();
    await search;
    sizes.push(memory.buffer.byteLength);
  }
  assert.equal(sizes.at(-1), sizes[4]);
});

test("a set that cannot fit in the module is refused", async () => {
  const finder = await PairFinder.create();
  // The arrays are never touched, so they take no real memory.
  const huge = { dim: 3, positions: new Float32Array(6e8), radii: new Float32Array(2e8) };
  await assert.rejects(finder.find(huge), { code: "out-of-memory" });
  await assert.rejects(finder.find(bodies, { against: huge }), { code: "out-of-memory" });
  assert.deepEqual([...(await finder.find(bodies)).pairs], bruteForce(bodies));
});

test("many small sets that together do not fit are refused, and none is left pending", async () => {
  const finder = await PairFinder.create();
  // Each is copied at once, in 48 MB. Its bodies are invalid, so its search ends early.
  const small = { dim: 3, min: new Float64Array(3e6).fill(1), max: new Float64Array(3e6) };
  const outcomes = await Promise.allSettled(Array.from({ length: 100 }, () => finder.find(small)));
  const codes = new Set(outcomes.map(({ reason }) => reason.code));
  assert.deepEqual([...codes].sort(), ["body", "out-of-memory"]);
  assert.deepEqual([...(await finder.find(bodies)).pairs], bruteForce(bodies));
});

// This ends the package's use in this process, so it comes last.
test("a panic fails the running call and all later ones", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const finder = await PairFinder.create();
  const { unlessPanicked } = await import("../dist/package/lib/panics.js");
  const running = unlessPanicked(() => new Promise(() => {}));
  // The package never passes a domain without its numbers, so the module does not check for one.
  const { Phase } = await fullModule();
  assert.throws(() => new Phase(new Float64Array()), WebAssembly.RuntimeError);
  await assert.rejects(running, { code: "internal", message: /domain\.rs/ });
  await assert.rejects(finder.find(bodies), { code: "internal" });
  assert.equal(logged.mock.callCount(), 1);
});
