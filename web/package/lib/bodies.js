// Checks a set of bodies, and puts its arrays in the form that the module reads.

import * as check from "./checks.js";

/** @import { Floats } from "./types.js" */

/**
 * @typedef {object} Columns `Columns` in src/bodies.rs reads these fields.
 * @property {2 | 3} dim
 * @property {number} count
 * @property {boolean} areBoxes
 * @property {boolean} isDouble Whether `first` and `second` are both in f64. If not, both are in f32.
 * @property {Floats} first The centres, or the lower corners.
 * @property {Floats} second The radii, or the upper corners.
 * @property {Uint32Array} [filters]
 * @property {Uint32Array} [worlds]
 * @property {Uint32Array} [exclusions]
 */

/**
 * @param {string} name
 * @param {unknown} bodies
 * @returns {Columns}
 */
export function checkBodies(name, bodies) {
  const areBoxes = "min" in Object(bodies) || "max" in Object(bodies);
  const shapeKeys = areBoxes ? ["min", "max"] : ["positions", "radii"];
  const given = check.record(name, bodies, [
    "dim",
    ...shapeKeys,
    "filters",
    "worlds",
    "exclusions",
  ]);
  const dim = check.dimension(given.dim);
  const first = check.vectors(`${name}.${shapeKeys[0]}`, given[shapeKeys[0]], dim);
  const count = first.length / dim;
  const second = areBoxes
    ? check.floats(`${name}.max`, given.max, first.length)
    : checkRadii(`${name}.radii`, given.radii, count);

  // Widening is exact, so the pairs are still those of the values as they were given.
  const isDouble = [first, second].some((array) => check.kindOf(array) === "Float64Array");
  /** @type {(key: string, each: number) => Uint32Array | undefined} */
  const labels = (key, each) =>
    check.optional(`${name}.${key}`, given[key], (name, value) =>
      check.typedArray(name, value, ["Uint32Array"], each * count),
    );
  return {
    dim,
    count,
    areBoxes,
    isDouble,
    first: isDouble ? widen(first) : first,
    second: isDouble ? widen(second) : second,
    filters: labels("filters", 2),
    worlds: labels("worlds", 1),
    exclusions: labels("exclusions", 4),
  };
}

/**
 * @param {string} name
 * @param {unknown} radii
 * @param {number} count
 * @returns {Floats}
 */
function checkRadii(name, radii, count) {
  if (typeof radii !== "number") {
    return check.floats(name, radii, count);
  }
  const radius = check.number(name, radii);
  // Rounding a radius such as 0.1 to f32 would change which spheres touch.
  const array = Math.fround(radius) === radius ? new Float32Array(count) : new Float64Array(count);
  return array.fill(radius);
}

/**
 * @param {Floats} array
 * @returns {Floats} The same values in f64.
 */
export function widen(array) {
  return check.kindOf(array) === "Float64Array" ? array : new Float64Array(array);
}
