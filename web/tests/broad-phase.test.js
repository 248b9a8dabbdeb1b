// BroadPhase in Node, against brute force in every frame.

import assert from "node:assert/strict";
import { test } from "node:test";

import { BroadPhase } from "../dist/package/index.js";
import { bruteForce, periodicBox, random, scatter, sideFor } from "./scenes.js";

/** Ids beyond the range of an i32 would show a lost sign. */
const FIRST_ID = 2 ** 32 - 1000;

const names = (flat) =>
  Array.from({ length: flat.length / 2 }, (_, k) => `${flat[2 * k]} ${flat[2 * k + 1]}`);
const without = (list, other) => list.filter((name) => !other.includes(name));

for (const dim of [2, 3]) {
  test(`the events of moving spheres in a periodic box in ${dim}D`, async () => {
    const count = 300;
    const period = sideFor(count, dim);
    const bodies = scatter({ count, dim });
    const ids = Uint32Array.from({ length: count }, (_, body) => FIRST_ID + body);
    const centre = (body) => bodies.positions.subarray(dim * body, dim * body + dim);
    const sphere = (body) => ({ centre: centre(body), radius: bodies.radii[body] });
    const phase = await BroadPhase.create({ dim, domain: periodicBox(period, dim) });
    ids.forEach((id, body) => phase.insert(id, sphere(body)));

    const next = random(3);
    let before = [];
    for (let frame = 0; frame < 8; frame++) {
      const now = names(bruteForce(bodies, { period }).map((body) => ids[body]));
      const { began, ended } = phase.update();
      assert.ok(began.length > 0 && (frame === 0 || ended.length > 0));
      assert.deepEqual(names(began), without(now, before));
      assert.deepEqual(names(ended), without(before, now));
      assert.deepEqual(names(phase.touching()).sort(), now.toSorted());
      before = now;

      const movers = frame % 2 === 0 ? count : 30;
      for (let at = 0; at < dim * movers; at++) {
        bodies.positions[at] = (bodies.positions[at] + period + next() - 0.5) % period;
      }
      if (movers === count) phase.moveMany(ids, bodies);
      else ids.subarray(0, movers).forEach((id, body) => phase.move(id, sphere(body)));
    }
  });
}

async function floorAndBall() {
  const phase = await BroadPhase.create({ dim: 2 });
  phase.insert(1, { min: [-9, -1], max: [9, 0] }, { isStatic: true, groups: 1 });
  phase.insert(2, { centre: [0, 0.5], radius: 0.5 }, { groups: 1 << 31 });
  assert.deepEqual([...phase.update().began], [1, 2]);
  return phase;
}

test("filters, static marks and removal end a pair", async () => {
  for (const edit of [
    (phase) => phase.setFilter(1, { mask: ~(1 << 31) }),
    (phase) => phase.setStatic(2, true),
    (phase) => phase.remove(2),
  ]) {
    const phase = await floorAndBall();
    assert.deepEqual([...phase.partners(1)], [2]);
    edit(phase);
    assert.deepEqual(phase.update(), { began: new Uint32Array(), ended: Uint32Array.of(1, 2) });
    assert.equal(phase.partners(1).length, 0);
  }
});

test("queries and rays see the bodies that their filter allows", async () => {
  const phase = await floorAndBall();
  const probe = { centre: [0, 0], radius: 0.1 };
  assert.deepEqual([...phase.query(probe).sort()], [1, 2]);
  assert.deepEqual([...phase.query(probe, { mask: 1 })], [1]);
  assert.deepEqual([...phase.query({ min: [-1, 0.9], max: [1, 2] })], [2]);
  assert.deepEqual(phase.castRay([0, 5], [0, -2]), { id: 2, distance: 4 });
  assert.deepEqual(phase.castRay([0, 5], [0, -1], { mask: 1 }), { id: 1, distance: 5 });
  assert.equal(phase.castRay([0, 5], [0, -1], { maxDistance: 3.9 }), null);
});

test("an edit that fails changes nothing", async () => {
  const phase = await floorAndBall();
  const far = { centre: [50, 50], radius: 1 };
  assert.throws(() => phase.insert(2, far), { code: "setting", message: /two bodies/ });
  assert.throws(() => phase.insert(3, { ...far, radius: -1 }), { code: "body" });
  assert.throws(() => phase.move(3, far), { code: "setting", message: /id 3/ });
  const moves = { dim: 2, positions: Float32Array.of(50, 50, 70, 70, NaN, 0), radii: 1 };
  assert.throws(() => phase.moveMany(Uint32Array.of(2, 2, 1), moves), {
    code: "body",
    message: /^body 2: .*id is 1/,
  });
  assert.throws(() => phase.moveMany(Uint32Array.of(2, 7, 1), moves), { message: /id 7/ });
  assert.deepEqual(phase.update(), { began: new Uint32Array(), ended: new Uint32Array() });
  assert.deepEqual([phase.size, phase.has(2), phase.has(3)], [2, true, false]);
});
