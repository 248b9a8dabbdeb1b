// Simulation in Node, against the native command and closed forms.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Simulation } from "../dist/package/simulation.js";
import { native } from "./native.js";
import { SOFT_IMPACT, random } from "./scenes.js";

/**
 * Bodies on a grid that fall in a box. They are listed one by one: random velocities would go
 * through the system's logarithm, whose last bit may differ from the module's.
 */
function fallingBodies(solver, dim, shape = "radius = 0.4") {
  const next = random(9);
  const positions = Array.from({ length: 3 ** dim }, (_, body) =>
    Array.from({ length: dim }, (_, axis) => 0.6 + (Math.floor(body / 3 ** axis) % 3) + next() / 9),
  );
  const vector = (value) => JSON.stringify(Array(dim).fill(value));
  return `
    gravity = 10
    solver = { name = "${solver}", dt = 0.01 }
    domain = { min = ${vector(0)}, max = ${vector(4)} }
    run = { steps = 60 }
    [[bodies]]
    positions = ${JSON.stringify(positions)}
    velocity = ${vector(0.7)}
    ${shape}`;
}

for (const [name, scene] of Object.entries({
  impulse: fallingBodies("impulse", 3),
  "impulse in 2D": fallingBodies("impulse", 2),
  event: fallingBodies("event", 3),
  rigid: fallingBodies("rigid", 3, "half_extents = [0.4, 0.3, 0.2]"),
  soft: SOFT_IMPACT,
})) {
  test(`${name}: a scene ends in the native state`, async () => {
    const expected = native(["run", "scene.toml"], { "scene.toml": scene });
    const simulation = await Simulation.create(scene);
    assert.equal((await simulation.advance(7)).steps, 7);
    const status = await simulation.advance(Infinity);
    const state = await simulation.state();
    assert.deepEqual(simulation.status, status);
    assert.deepEqual(
      [status.solver, status.steps, status.time, status.isFinished, state.hash],
      [expected.solver, expected.steps, expected.time, true, expected.state_hash],
    );
    assert.equal(state.positions.length, expected.dim * expected.bodies);
  });
}

const THROW = `
  gravity = 10
  solver = { name = "event", dt = 0.1 }
  domain = { min = [0, 0], max = [100, 100] }
  [[bodies]]
  positions = [[10, 50]]
  radius = 0.5
  mass = 2
  type = 3
  velocity = [3, 4]`;

function assertClose(values, expected, tolerance = 1e-9) {
  assert.equal(values.length, expected.length);
  const isClose = expected.every((value, at) => Math.abs(values[at] - value) <= tolerance);
  assert.ok(isClose, `${values} should be ${expected}`);
}

test("a thrown body follows its parabola, for exactly the time that was asked", async () => {
  const simulation = await Simulation.create(THROW, { time: 1.25 });
  assert.equal((await simulation.advance(1000)).time, 1.25);
  const state = await simulation.state();
  assertClose(state.positions, [10 + 3 * 1.25, 50 + 4 * 1.25 - 5 * 1.25 ** 2]);
  assertClose(state.velocities, [3, -8.5]);
  assertClose([state.kineticEnergy], [3 ** 2 + 8.5 ** 2]);
  assertClose([...state.radii, ...state.masses, ...state.types, ...state.ids], [0.5, 2, 3, 0]);
  assert.deepEqual([state.dim, state.spins.length, state.orientations.length], [2, 3, 0]);
});

test("boxes have their extents and orientations", async () => {
  const scene = fallingBodies("rigid", 3, "half_extents = [0.4, 0.3, 0.2]");
  const state = await (await Simulation.create(scene)).state();
  assertClose(state.halfExtents, Array(27).fill([0.4, 0.3, 0.2]).flat());
  assertClose(state.orientations, Array(27).fill([0, 0, 0, 1]).flat());
});

test("the options replace the scene's length, and a warm-up does not cut a call short", async () => {
  const stepsOf = async (options) =>
    (await (await Simulation.create(THROW, options)).advance(150)).steps;
  assert.deepEqual(
    await Promise.all([{}, { steps: 20 }, { steps: Infinity }].map(stepsOf)),
    [100, 20, 150],
  );
  const warmed = await Simulation.create(`run = { warmup = 0.5, steps = 10 }${THROW}`);
  assert.equal((await warmed.advance(Infinity)).isFinished, true);
});

test("overlapping calls take their turns", async () => {
  const simulation = await Simulation.create(THROW);
  const calls = [simulation.advance(10), simulation.state(), simulation.advance(5)];
  assert.equal(simulation.status.steps, 0);
  simulation.free();
  const [first, state, second] = await Promise.all(calls);
  assert.deepEqual([first.steps, second.steps], [10, 15]);
  assertClose(state.velocities, [3, -6]);
});

test("a bad scene is refused with its line, and so is one that names a file", async () => {
  await assert.rejects(Simulation.create("dim = 2\ngravty = 1"), {
    code: "scene",
    message: /line 2.*gravty/,
  });
  await assert.rejects(Simulation.create('[[bodies]]\nfile = "start.csv"'), {
    code: "scene",
    message: /start\.csv/,
  });
  // In 32 bits, this would be 100.
  await assert.rejects(Simulation.create('preset = "gas"\nbodies = [{ count = 4294967396 }]'), {
    message: /4294967396/,
  });
});

test("a run that blows up says so, and its status is still current", async () => {
  const simulation = await Simulation.create(SOFT_IMPACT.replace("[1, 0, 0]", "[400, 0, 0]"));
  await assert.rejects(simulation.advance(200), { code: "blow-up" });
  assert.ok(simulation.status.steps > 0 && simulation.status.steps < 200);
});
