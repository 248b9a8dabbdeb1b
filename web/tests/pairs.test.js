// PairFinder in Node, against brute force and the native command.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PairFinder } from "../dist/package/index.js";
import { nativePairs } from "./native.js";
import { SEARCHES, argumentsOf, bruteForce, random, scatter } from "./scenes.js";

const finder = await PairFinder.create();
const pairsOf = async (bodies, options) => [...(await finder.find(bodies, options)).pairs];

for (const [name, search] of Object.entries(SEARCHES)) {
  test(`${name}: the pairs are those of brute force, and the hash is the native one`, async () => {
    const [bodies, options] = argumentsOf(search);
    const { pairs, hash } = await finder.find(bodies, options);
    assert.ok(pairs instanceof Uint32Array && pairs.length > 500);
    assert.deepEqual([...pairs], bruteForce(bodies, { ...options, period: search.period }));
    assert.equal(hash, nativePairs(bodies, options).hash);
  });
}

test("filters, worlds and exclusions each drop their pairs", async () => {
  const count = 1000;
  const bodies = scatter({ count });
  const next = random(5);
  const draw = (each, choices) =>
    Uint32Array.from({ length: each * count }, () => choices * next());
  const filters = draw(2, 4);
  const worlds = draw(1, 2);
  const exclusions = draw(4, 30);
  const ids = (body) => exclusions.subarray(4 * body, 4 * body + 4);
  const all = bruteForce(bodies).length;
  for (const [labels, allows] of [
    [
      { filters },
      (i, j) => filters[2 * i] & filters[2 * j + 1] && filters[2 * j] & filters[2 * i + 1],
    ],
    [{ worlds }, (i, j) => worlds[i] === worlds[j]],
    [{ exclusions }, (i, j) => !ids(i).some((id) => ids(j).includes(id))],
  ]) {
    const expected = bruteForce(bodies, { allows });
    assert.ok(expected.length > 0 && expected.length < all);
    assert.deepEqual(await pairsOf({ ...bodies, ...labels }), expected);
  }
});

test("a tilt shifts the periodic images", async () => {
  const circles = { dim: 2, positions: Float64Array.of(1, 0.2, 4, 9.8), radii: 0.25 };
  const domain = { min: [0, 0], max: [10, 10], periodic: [true, true] };
  assert.deepEqual(await pairsOf(circles, { domain }), []);
  assert.deepEqual(await pairsOf(circles, { domain: { ...domain, tilt: [3] } }), [0, 1]);
  const oneAxis = { ...domain, tilt: [3], periodic: [true, false] };
  assert.deepEqual(await pairsOf(circles, { domain: oneAxis }), []);
});

test("no value is rounded to f32", async () => {
  const positions = Float32Array.of(0, 0, 1, 0);
  const justShort = 0.5 - 1e-12;
  assert.deepEqual(await pairsOf({ dim: 2, positions, radii: 0.5 }), [0, 1]);
  assert.deepEqual(await pairsOf({ dim: 2, positions, radii: justShort }), []);
  assert.deepEqual(
    await pairsOf({ dim: 2, positions, radii: Float64Array.of(0.5, justShort) }),
    [],
  );
  const justApart = Float64Array.of(0, 0, 1 + 1e-12, 0);
  assert.deepEqual(await pairsOf({ dim: 2, positions: justApart, radii: 0.5 }), []);
});

test("an array may be a part of a larger buffer, or empty", async () => {
  const positions = Float32Array.of(0, 0, 50, 0, 9, 0, 51, 0, 0, 0).subarray(2, 8);
  assert.deepEqual(await pairsOf({ dim: 2, positions, radii: 0.5 }), [0, 2]);
  const { pairs, hash } = await finder.find({ dim: 3, positions: new Float32Array(), radii: 1 });
  assert.deepEqual([pairs.length, hash], [0, "cbf29ce484222325"]);
});

test("unsorted pairs are the same pairs, with no hash", async () => {
  const bodies = scatter({ count: 1000 });
  const { pairs, hash } = await finder.find(bodies, { sorted: false });
  const rows = Array.from({ length: pairs.length / 2 }, (_, k) => [pairs[2 * k], pairs[2 * k + 1]]);
  assert.deepEqual(rows.sort((a, b) => a[0] - b[0] || a[1] - b[1]).flat(), bruteForce(bodies));
  assert.equal(hash, null);
});

test("neighbour lists hold each pair from both sides", async () => {
  const bodies = scatter({ count: 500 });
  const { offsets, indices } = await finder.neighbourLists(bodies);
  const listed = [...offsets.subarray(0, -1)].flatMap((start, i) =>
    [...indices.subarray(start, offsets[i + 1])].flatMap((j) => [i, j]),
  );
  assert.equal(offsets.length, 501);
  assert.deepEqual(listed, bruteForce(bodies, { against: bodies, allows: (i, j) => i !== j }));
});

test("the report says that Node has no WebGPU, unless the CPU was asked for", async () => {
  const bodies = scatter({ count: 100 });
  const { report } = await finder.find(bodies);
  assert.deepEqual([report.backend, report.adapter], ["cpu", null]);
  assert.match(report.fallback, /WebGPU/);
  assert.ok(report.stages.length > 0 && report.bytes > 0);
  const total = report.stages.reduce((sum, stage) => sum + stage.seconds, 0);
  assert.equal(report.seconds, total);

  const onCpu = await PairFinder.create({ backend: "cpu" });
  assert.equal((await onCpu.find(bodies)).report.fallback, null);
  await assert.rejects(PairFinder.create({ backend: "gpu" }), { code: "no-adapter" });
});

test("the library's warnings reach the console", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const domain = { min: [0, 0], max: [2, 2], periodic: [true, true] };
  const fresh = await PairFinder.create();
  await fresh.find({ dim: 2, positions: Float32Array.of(0, 0, 1, 1), radii: 0.9 }, { domain });
  assert.match(warn.mock.calls[0].arguments[0], /^cellide: .*image/);
});
