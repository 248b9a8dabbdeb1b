// Every bad argument is refused by name, and leaves the object usable.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import * as cellide from "../dist/package/simulation.js";
import { SOFT_IMPACT } from "./scenes.js";

const { BroadPhase, CellideError, NeighbourFinder, PairFinder, Simulation } = cellide;
const finder = await PairFinder.create();
const neighbours = await NeighbourFinder.create();
const phase = await BroadPhase.create({ dim: 2 });
const simulation = await Simulation.create(SOFT_IMPACT);

const positions = Float32Array.of(0, 0, 1, 0, 0, 1);
const circles = { dim: 2, positions, radii: 1 };
const circle = { centre: [0, 0], radius: 1 };
const domain = { min: [0, 0], max: [9, 9], periodic: [true, true] };
const transferred = new Float32Array(6);
structuredClone(transferred, { transfer: [transferred.buffer] });

const find = (changes, options) => () => finder.find({ ...circles, ...changes }, options);
const list = (options) => () => neighbours.find({ dim: 2, positions }, options);

// Each row has a call, the class or the code of its error, and a part of the message.
// prettier-ignore
const REFUSALS = [
  [() => finder.find(positions), TypeError, "bodies is of type Float32Array, and must be an object"],
  [find({ dim: undefined }), RangeError, "dim is undefined, and must be 2 or 3"],
  [find({ dim: "2" }), RangeError, 'dim is "2"'],
  [find({ positions: [0, 0] }), TypeError, "bodies.positions is of type Array"],
  [find({ positions: new Int32Array(6) }), TypeError, "Int32Array, and must be a Float32Array or"],
  [find({ positions: new Float32Array(5) }), RangeError, "5 values, which is no multiple of dim"],
  [find({ positions: transferred }), TypeError, "bodies.positions has lost its buffer"],
  [find({ positions: Float32Array.of(0, 0, NaN, 0) }), "body", "body 1"],
  [find({ radii: undefined }), TypeError, "bodies.radii is undefined"],
  [find({ radii: NaN }), RangeError, "bodies.radii is NaN"],
  [find({ radii: -1 }), "body", "body 0"],
  [find({ radii: new Float32Array(2) }), RangeError, "radii has 2 values, and must have 3"],
  [find({ radius: 1 }), TypeError, 'unknown key "radius"'],
  [find({ min: positions, max: positions }), TypeError, 'unknown key "positions"'],
  [find({ filters: new Uint32Array(3) }), RangeError, "filters has 3 values, and must have 6"],
  [find({ worlds: new Int32Array(3) }), TypeError, "bodies.worlds is of type Int32Array"],
  [find({ exclusions: null }), TypeError, "bodies.exclusions is null"],
  [() => finder.find({ dim: 2, min: positions, max: new Float32Array(4) }), RangeError, "bodies.max has 4"],
  [() => finder.find({ dim: 2, min: positions, max: new Float32Array(6) }), "body", "body 1"],
  [find({}, 0.5), TypeError, "options is 0.5"],
  [find({}, { marign: 1 }), TypeError, 'unknown key "marign"'],
  [find({}, { margin: "1" }), TypeError, 'margin is "1"'],
  [find({}, { margin: null }), TypeError, "margin is null"],
  [find({}, { margin: -1 }), "setting", "margin"],
  [find({}, { maxPairs: -1 }), RangeError, "maxPairs is -1"],
  [find({}, { maxPairs: 2.5 }), RangeError, "maxPairs is 2.5"],
  [find({}, { maxPairs: 2 ** 32 }), RangeError, "maxPairs is 4294967296"],
  [find({}, { maxPairs: 2 }), "too-many-pairs", "maxPairs"],
  [find({}, { sorted: 0 }), TypeError, "sorted is 0"],
  [find({}, { against: { ...circles, dim: 3 } }), RangeError, "against.dim is 3"],
  [find({}, { domain: { ...domain, min: [0, 0, 0] } }), RangeError, "domain.min has 3"],
  [find({}, { domain: { ...domain, max: [9, NaN] } }), RangeError, "domain.max[1] is NaN"],
  [find({}, { domain: { ...domain, max: [9, 0] } }), "setting", "domain"],
  [find({}, { domain: { ...domain, periodic: "xy" } }), TypeError, 'domain.periodic is "xy"'],
  [find({}, { domain: { ...domain, tilt: [0, 0, 1] } }), RangeError, "domain.tilt has 3"],
  [() => finder.neighbourLists(circles, { sorted: false }), TypeError, 'unknown key "sorted"'],
  [() => PairFinder.create({ backend: "webgpu" }), RangeError, 'backend is "webgpu"'],
  [() => PairFinder.create("gpu"), TypeError, 'options is "gpu"'],
  [() => new PairFinder(), TypeError, "await PairFinder.create()"],
  [() => NeighbourFinder.create({ backend: "gpu" }), TypeError, "takes no options"],
  [list({}), TypeError, "cutoff is undefined"],
  [list({ cutoff: -1 }), "setting", "cutoff"],
  [list({ cutoff: new Float32Array(3) }), TypeError, "cutoff is of type Float32Array"],
  [list({ cutoff: { radii: new Float32Array(2) } }), RangeError, "cutoff.radii has 2"],
  [list({ cutoff: { species: Uint32Array.of(0, 0, 1), table: Float32Array.of(1) } }), CellideError, "species"],
  [list({ cutoff: { species: new Uint32Array(3), table: new Float32Array(3) } }), "setting", "square"],
  [list({ cutoff: 1, nearest: 1.5 }), RangeError, "nearest is 1.5"],
  [list({ cutoff: 1, cell: { edges: [[1, 0], [2, 0]], periodic: [true, true] } }), "setting", "cell"],
  [() => BroadPhase.create({}), RangeError, "dim is undefined"],
  [() => phase.insert(-1, circle), RangeError, "id is -1"],
  [() => phase.insert(1n, circle), TypeError, "id is of type BigInt"],
  [() => phase.insert(1, { center: [0, 0], radius: 1 }), TypeError, 'unknown key "center"'],
  [() => phase.insert(1, { centre: [0, 0, 0], radius: 1 }), RangeError, "shape.centre has 3"],
  [() => phase.insert(1, circle, { groups: 2 ** 32 }), RangeError, "groups is 4294967296"],
  [() => phase.insert(1, circle, { mask: 0.5 }), RangeError, "mask is 0.5"],
  [() => phase.setStatic(1), TypeError, "isStatic is undefined"],
  [() => phase.moveMany(new Uint32Array(2), circles), RangeError, "ids has 2"],
  [() => phase.moveMany(new Uint32Array(2), { ...circles, dim: 3 }), RangeError, "bodies.dim is 3"],
  [() => phase.moveMany(new Uint32Array(3), { ...circles, worlds: new Uint32Array(3) }), TypeError, '"worlds"'],
  [() => phase.castRay([0, 0], [0, 0]), "setting", "direction"],
  [() => Simulation.create(new Uint8Array(3)), TypeError, "scene is of type Uint8Array"],
  [() => Simulation.create(SOFT_IMPACT, { steps: 1, time: 1 }), TypeError, "both steps and time"],
  [() => Simulation.create(SOFT_IMPACT, { time: -1 }), RangeError, "time is -1"],
  [() => simulation.advance(), TypeError, "steps is undefined"],
  [() => simulation.advance(0.1), RangeError, "steps is 0.1"],
  [() => simulation.advance(-1), RangeError, "steps is -1"],
];

for (const [call, kind, text] of REFUSALS) {
  test(`refused: ${text}`, () =>
    assert.rejects(
      async () => call(),
      (error) => {
        const isCode = typeof kind === "string";
        assert.equal(error.constructor, isCode ? CellideError : kind, error.stack);
        assert.ok(!isCode || error.code === kind, `${error.code}: ${error.message}`);
        assert.ok(error.message.includes(text), error.message);
        return true;
      },
    ));
}

test("the objects still work afterwards", async () => {
  assert.deepEqual([...(await finder.find(circles)).pairs], [0, 1, 0, 2, 1, 2]);
  assert.equal(list({ cutoff: 2 })().indices.length, 6);
  assert.equal(phase.size, 0);
  assert.equal((await simulation.advance(1)).steps, 1);
});

test("the arrays of another realm are accepted", async () => {
  const bodies = runInNewContext("({ dim: 2, positions: Float64Array.of(0, 0, 1, 0), radii: 1 })");
  assert.deepEqual([...(await finder.find(bodies)).pairs], [0, 1]);
});
