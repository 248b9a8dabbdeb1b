import { checkBodies, widen } from "./bodies.js";
import * as check from "./checks.js";
import { packDomain } from "./domain.js";
import { searchModule } from "./modules.js";
import { Owned, requireOwned } from "./owned.js";

/** @import { Boxes, Domain, Spheres, Vector } from "./types.js" */

/** @typedef {{ centre: Vector, radius: number } | { min: Vector, max: Vector }} Shape */

/**
 * @typedef {object} Filter Two bodies pair only if each one's groups share a bit with the other's
 *   mask. By default all 32 bits of both are set.
 * @property {number} [groups]
 * @property {number} [mask]
 */

/**
 * @typedef {object} Events Each holds sorted pairs of ids, end to end, with the lower id first.
 * @property {Uint32Array<ArrayBuffer>} began
 * @property {Uint32Array<ArrayBuffer>} ended Handle these first: if a new body took a removed one's
 *   id, a pair can be in both.
 */

const FILTER_KEYS = ["groups", "mask"];

/**
 * Keeps a scene from frame to frame, and reports the pairs that began and ended. A body that did
 * not change costs nothing. It uses the CPU, and a call that fails changes nothing.
 */
export class BroadPhase {
  #phase;
  #dim;

  /**
   * @private
   * @param {Owned<import("../wasm/search.js").Phase>} phase
   * @param {2 | 3} dim
   */
  constructor(phase, dim) {
    requireOwned(phase, "BroadPhase.create({ dim })");
    this.#phase = phase;
    this.#dim = dim;
  }

  /**
   * @param {{ dim: 2 | 3, domain?: Domain }} options
   * @returns {Promise<BroadPhase>}
   */
  static async create(options) {
    const given = check.record("options", options, ["dim", "domain"]);
    const dim = check.dimension(given.dim);
    const domain = packDomain(given.domain, dim);
    const { Phase } = await searchModule();
    return new BroadPhase(new Owned(new Phase(domain), "BroadPhase"), dim);
  }

  /**
   * The number of bodies.
   *
   * @returns {number}
   */
  get size() {
    return this.#phase.get().size();
  }

  /**
   * @param {number} id
   * @returns {boolean}
   */
  has(id) {
    return this.#phase.get().has(check.whole("id", id));
  }

  /**
   * Adds a body.
   *
   * @param {number} id A whole number below 2³², which no other body has.
   * @param {Shape} shape
   * @param {Filter & { isStatic?: boolean }} [options] Two static bodies never pair.
   * @returns {void}
   */
  insert(id, shape, options = {}) {
    const given = check.record("options", options, [...FILTER_KEYS, "isStatic"]);
    const isStatic = check.optional("isStatic", given.isStatic, check.boolean) ?? false;
    const packed = packShape(shape, this.#dim);
    this.#phase.get().insert(check.whole("id", id), packed, ...filterBits(given), isStatic);
  }

  /**
   * Gives a body a new place, size or shape.
   *
   * @param {number} id
   * @param {Shape} shape
   * @returns {void}
   */
  move(id, shape) {
    this.#phase.get().moveTo(check.whole("id", id), packShape(shape, this.#dim));
  }

  /**
   * Moves many bodies, far more quickly than a call of `move` for each.
   *
   * @param {Uint32Array} ids
   * @param {Spheres | Boxes} bodies A new shape for each id.
   * @returns {void}
   */
  moveMany(ids, bodies) {
    check.record("bodies", bodies, ["dim", "positions", "radii", "min", "max"]);
    const columns = checkBodies("bodies", bodies);
    check.oneOf("bodies.dim", columns.dim, [this.#dim]);
    this.#phase.get().moveMany(check.typedArray("ids", ids, ["Uint32Array"], columns.count), {
      ...columns,
      isDouble: true,
      first: widen(columns.first),
      second: widen(columns.second),
    });
  }

  /**
   * Takes a body out. The next update ends its pairs.
   *
   * @param {number} id
   * @returns {void}
   */
  remove(id) {
    this.#phase.get().remove(check.whole("id", id));
  }

  /**
   * Replaces both a body's groups and its mask.
   *
   * @param {number} id
   * @param {Filter} filter
   * @returns {void}
   */
  setFilter(id, filter) {
    this.#phase.get().setFilter(check.whole("id", id), ...checkFilter(filter));
  }

  /**
   * Marks a body as scenery, or unmarks it.
   *
   * @param {number} id
   * @param {boolean} isStatic
   * @returns {void}
   */
  setStatic(id, isStatic) {
    this.#phase.get().setStatic(check.whole("id", id), check.boolean("isStatic", isStatic));
  }

  /**
   * Brings the pairs up to date with the edits.
   *
   * @returns {Events}
   */
  update() {
    return this.#phase.get().update();
  }

  /**
   * The pairs of ids that touched at the last update, end to end. They are not sorted.
   *
   * @returns {Uint32Array}
   */
  touching() {
    return this.#phase.get().touching();
  }

  /**
   * The ids of the bodies that touched this one at the last update.
   *
   * @param {number} id
   * @returns {Uint32Array}
   */
  partners(id) {
    return this.#phase.get().partners(check.whole("id", id));
  }

  /**
   * The ids of the bodies that touch a shape, in no set order. It sees edits at once.
   *
   * @param {Shape} shape
   * @param {Filter} [filter] The query sees the bodies that a body with this filter could pair with.
   * @returns {Uint32Array}
   */
  query(shape, filter = {}) {
    return this.#phase.get().query(packShape(shape, this.#dim), ...checkFilter(filter));
  }

  /**
   * The first body that a ray hits, if any. It sees edits at once.
   *
   * @param {Vector} origin
   * @param {Vector} direction
   * @param {Filter & { maxDistance?: number }} [options]
   * @returns {{ id: number, distance: number } | null}
   */
  castRay(origin, direction, options = {}) {
    const given = check.record("options", options, [...FILTER_KEYS, "maxDistance"]);
    const from = Float64Array.from(check.list("origin", origin, this.#dim, check.number));
    const along = Float64Array.from(check.list("direction", direction, this.#dim, check.number));
    const maxDistance = check.optional("maxDistance", given.maxDistance, check.number) ?? Infinity;
    return this.#phase.get().castRay(from, along, maxDistance, ...filterBits(given));
  }

  /**
   * Releases its memory.
   *
   * @returns {void}
   */
  free() {
    this.#phase.free();
  }
}

/**
 * A sphere as four numbers, or a box as six. In 2D, z is zero.
 *
 * @param {unknown} shape
 * @param {2 | 3} dim
 * @returns {Float64Array}
 */
function packShape(shape, dim) {
  if ("min" in Object(shape) || "max" in Object(shape)) {
    const { min, max } = check.record("shape", shape, ["min", "max"]);
    const packed = new Float64Array(6);
    packed.set(check.list("shape.min", min, dim, check.number));
    packed.set(check.list("shape.max", max, dim, check.number), 3);
    return packed;
  }
  const { centre, radius } = check.record("shape", shape, ["centre", "radius"]);
  const packed = new Float64Array(4);
  packed.set(check.list("shape.centre", centre, dim, check.number));
  packed[3] = check.number("shape.radius", radius);
  return packed;
}

/**
 * @param {unknown} filter
 * @returns {[number, number]}
 */
function checkFilter(filter) {
  return filterBits(check.record("filter", filter, FILTER_KEYS));
}

/**
 * @param {Record<string, unknown>} options
 * @returns {[number, number]} The groups and the mask.
 */
function filterBits({ groups = check.MAX_U32, mask = check.MAX_U32 }) {
  return [check.bits("groups", groups), check.bits("mask", mask)];
}
