// The types that several classes share.

/** @typedef {Float32Array | Float64Array} Floats */

/** @typedef {readonly number[] | Floats} Vector Two numbers in 2D, and three in 3D. */

/**
 * Where the work runs. "auto" uses the CPU, and a hardware GPU where that is faster. "prefer-gpu"
 * uses WebGPU, or the CPU if that is missing or fails. "gpu" uses WebGPU, or fails.
 *
 * @typedef {"auto" | "prefer-gpu" | "gpu" | "cpu"} Backend
 */

/**
 * @typedef {object} Spheres Spheres, or circles in 2D.
 * @property {2 | 3} dim
 * @property {Floats} positions `dim` numbers for each centre.
 * @property {Floats | number} radii One for each sphere, or one for all.
 */

/**
 * @typedef {object} Boxes Axis-aligned boxes.
 * @property {2 | 3} dim
 * @property {Floats} min `dim` numbers for each lower corner.
 * @property {Floats} max `dim` numbers for each upper corner.
 */

/**
 * @typedef {object} Labels What keeps some bodies from pairing.
 * @property {Uint32Array} [filters] Each body's groups and then its mask. Two bodies pair only if
 *   each one's groups share a bit with the other's mask.
 * @property {Uint32Array} [worlds] Each body's world. Bodies pair only within a world.
 * @property {Uint32Array} [exclusions] Four ids for each body, with 0xffffffff in unused places.
 *   Two bodies that share an id never pair.
 */

/** @typedef {(Spheres | Boxes) & Labels} Bodies */

/**
 * @typedef {object} Domain A box that repeats along some axes. The others are open.
 * @property {Vector} min
 * @property {Vector} max
 * @property {readonly boolean[]} periodic One for each axis.
 * @property {Vector} [tilt] As in LAMMPS: `[xy]` in 2D, and `[xy, xz, yz]` in 3D.
 */

/**
 * @typedef {object} Report How a search ran.
 * @property {"cpu" | "gpu"} backend
 * @property {string | null} adapter The GPU's name, if one was used.
 * @property {string | null} fallback Why the GPU could not be used, if it was allowed.
 * @property {number} seconds The sum of the stages. It leaves out the sort of the pairs, and the
 *   copies to and from JavaScript.
 * @property {number} deviceSeconds The part of `seconds` that was spent waiting for the GPU.
 * @property {{ name: string, seconds: number }[]} stages
 * @property {number} bytes The memory that the finder holds, on the host and the GPU.
 */

export {};
