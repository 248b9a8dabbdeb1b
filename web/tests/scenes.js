// Seeded bodies, and their pairs by brute force. Node, pages and workers all import this.

/** Uniform numbers in [0, 1), from a linear congruential generator. */
export function random(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** The side of a box in which so many bodies of about unit size each touch one or two others. */
export function sideFor(count, dim) {
  return Math.ceil((2 * count) ** (1 / dim));
}

/** Spheres or boxes of mixed sizes, spread through a square or a cube. */
export function scatter({ count, dim = 3, boxes = false, double = false, seed = 1, side }) {
  side ??= sideFor(count, dim);
  const next = random(seed);
  const Floats = double ? Float64Array : Float32Array;
  const positions = Floats.from({ length: dim * count }, () => side * next());
  if (boxes) {
    return { dim, min: positions, max: positions.map((low) => low + 0.2 + 1.2 * next()) };
  }
  return { dim, positions, radii: Floats.from({ length: count }, () => 0.2 + 0.6 * next()) };
}

export function periodicBox(side, dim) {
  return { min: Array(dim).fill(0), max: Array(dim).fill(side), periodic: Array(dim).fill(true) };
}

/** Each body as a box with a radius around it. */
function roundedBoxes({ dim, positions, radii = 0, min = positions, max = positions }) {
  return Array.from({ length: min.length / dim }, (_, body) => ({
    min: min.slice(dim * body, dim * body + dim),
    max: max.slice(dim * body, dim * body + dim),
    radius: radii[body] ?? radii,
  }));
}

/** The sorted pairs, end to end. `period` applies to every axis. */
export function bruteForce(bodies, { against, margin = 0, period, allows = () => true } = {}) {
  const first = roundedBoxes(bodies);
  const second = against ? roundedBoxes(against) : first;
  const shifts = period ? [-period, 0, period] : [0];
  const pairs = [];
  first.forEach((a, i) => {
    for (let j = against ? 0 : i + 1; j < second.length; j++) {
      const b = second[j];
      let squared = 0;
      for (let axis = 0; axis < bodies.dim; axis++) {
        let gap = Infinity;
        for (const shift of shifts) {
          const apart = Math.max(
            a.min[axis] - b.max[axis] - shift,
            b.min[axis] + shift - a.max[axis],
          );
          gap = Math.min(gap, Math.max(apart, 0));
        }
        squared += gap * gap;
      }
      if (squared <= (a.radius + b.radius + margin) ** 2 && allows(i, j)) pairs.push(i, j);
    }
  });
  return pairs;
}

/** Searches that every back end must agree on, as the arguments of `scatter` and their options. */
export const SEARCHES = {
  "spheres in f32": { first: { count: 3000 } },
  "spheres in f64, with a margin": { first: { count: 2000, double: true }, margin: 0.25 },
  "periodic circles": { first: { count: 2000, dim: 2 }, period: sideFor(2000, 2) },
  boxes: { first: { count: 2000, boxes: true } },
  "periodic boxes in 2D": { first: { count: 800, dim: 2, boxes: true }, period: sideFor(800, 2) },
  "spheres against boxes": {
    first: { count: 1500 },
    second: { count: 1500, boxes: true, double: true, seed: 2 },
  },
};

/** The arguments of `find` for one of the `SEARCHES`. */
export function argumentsOf({ first, second, margin, period }) {
  const bodies = scatter(first);
  const domain = period && periodicBox(period, bodies.dim);
  return [bodies, { against: second && scatter(second), margin, domain }];
}

/** Two soft grains that meet head on, and part with half their speed. */
export const SOFT_IMPACT = `
[solver]
name = "soft"
law = "hooke"
dt = 2e-4

[[interaction]]
stiffness = 2e4
restitution = 0.5

[[bodies]]
positions = [[-0.51, 0, 0]]
radius = 0.5
velocity = [1, 0, 0]

[[bodies]]
positions = [[0.51, 0, 0]]
radius = 0.5
velocity = [-1, 0, 0]

[run]
steps = 200
`;
