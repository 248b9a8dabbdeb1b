// NeighbourFinder in Node, against brute force over the images and a crystal's known shells.

import assert from "node:assert/strict";
import { test } from "node:test";

import { NeighbourFinder } from "../dist/package/index.js";
import { scatter } from "./scenes.js";

const finder = await NeighbourFinder.create();

/** Rows of i, j and the shift. */
function entries({ offsets, indices, shifts }, dim) {
  const rows = [];
  for (let i = 0; i + 1 < offsets.length; i++) {
    for (let at = offsets[i]; at < offsets[i + 1]; at++) {
      rows.push([i, indices[at], ...shifts.subarray(dim * at, dim * at + dim)]);
    }
  }
  return rows;
}

function bruteForce({ dim, positions }, { edges, periodic }, cutoffOf) {
  const counts = (isPeriodic) => (isPeriodic ? [-3, -2, -1, 0, 1, 2, 3] : [0]);
  const shifts = periodic.reduce(
    (starts, isPeriodic) => starts.flatMap((start) => counts(isPeriodic).map((n) => [...start, n])),
    [[]],
  );
  const rows = [];
  for (let i = 0; i < positions.length / dim; i++) {
    for (let j = 0; j < positions.length / dim; j++) {
      for (const shift of shifts) {
        const vector = shift.map(
          (_, axis) =>
            positions[dim * j + axis] -
            positions[dim * i + axis] +
            shift.reduce((sum, n, edge) => sum + n * edges[edge][axis], 0),
        );
        const isItself = i === j && shift.every((n) => n === 0);
        if (!isItself && Math.hypot(...vector) < cutoffOf(i, j)) rows.push([i, j, ...shift]);
      }
    }
  }
  return rows;
}

// prettier-ignore
const CELLS = {
  2: { edges: [[3, 0.5], [-1, 3]], periodic: [true, true] },
  3: { edges: [[3, 0, 0.4], [1, 3, 0], [0.5, -0.7, 3]], periodic: [true, false, true] },
};

for (const dim of [2, 3]) {
  test(`every image in a skewed cell in ${dim}D, for each kind of cut-off`, () => {
    const { positions, radii } = scatter({ count: 20, dim, side: 3 });
    const points = { dim, positions };
    const species = Uint32Array.from(radii, (_, i) => i % 2);
    const table = Float64Array.of(1, 2.5, 2.5, 0);
    for (const [cutoff, cutoffOf] of [
      [3.3, () => 3.3],
      [{ radii }, (i, j) => radii[i] + radii[j]],
      [{ species, table }, (i, j) => table[2 * species[i] + species[j]]],
    ]) {
      const expected = bruteForce(points, CELLS[dim], cutoffOf);
      assert.ok(expected.length > 20);
      assert.deepEqual(entries(finder.find(points, { cutoff, cell: CELLS[dim] }), dim), expected);
    }
  });
}

test("a face-centred cubic crystal has shells of 12, 6 and 24", () => {
  const atom = { dim: 3, positions: new Float64Array(3) };
  // prettier-ignore
  const cell = { edges: [[0, 1, 1], [1, 0, 1], [1, 1, 0]], periodic: [true, true, true] };
  const count = (options) => finder.find(atom, { cell, ...options }).indices.length;
  assert.deepEqual(
    [1.5, 2, 2.1, 2.5].map((cutoff) => count({ cutoff })),
    [12, 12, 18, 42],
  );
  assert.equal(count({ cutoff: 2.5, half: true }), 21);
  assert.equal(count({ cutoff: 2.5, nearest: 5 }), 5);
  assert.throws(() => count({ cutoff: 2.5, maxPairs: 41 }), { code: "too-many-pairs" });
  assert.equal(count({ cutoff: 2.5 }), 42, "no option outlasts its call");
});

test("open space has no shifts", () => {
  const lists = finder.find(
    { dim: 2, positions: Float32Array.of(0, 0, 5, 0, 1, 0) },
    { cutoff: 2 },
  );
  assert.deepEqual(lists, {
    offsets: Uint32Array.of(0, 1, 1, 2),
    indices: Uint32Array.of(2, 0),
    shifts: new Int32Array(),
  });
});
