import { widen } from "./bodies.js";
import * as check from "./checks.js";
import { packCell } from "./domain.js";
import { searchModule } from "./modules.js";
import { Owned, requireOwned } from "./owned.js";

/** @import { Floats, Vector } from "./types.js" */

/**
 * The distance below which two points are neighbours: one for all; the sum of their two `radii`; or
 * the entry for their `species` in a square, symmetric `table`, which is given row after row.
 *
 * @typedef {number | { radii: Floats } | { species: Uint32Array, table: Floats }} Cutoff
 */

/**
 * @typedef {object} NeighbourOptions
 * @property {Cutoff} cutoff
 * @property {{ edges: readonly Vector[], periodic: readonly boolean[] }} [cell] A unit cell with
 *   `dim` edges. By default space is open.
 * @property {boolean} [half] Lists each pair once, and not from both sides.
 * @property {number} [nearest] Keeps only so many neighbours of each point, the nearest.
 * @property {number} [maxPairs] A search fails if it has more entries. The default is 250,000,000.
 */

/**
 * @typedef {object} NeighbourLists
 * @property {Uint32Array<ArrayBuffer>} offsets Point `i` has the entries from `offsets[i]` up to
 *   `offsets[i + 1]`.
 * @property {Uint32Array<ArrayBuffer>} indices Each entry's neighbour.
 * @property {Int32Array<ArrayBuffer>} shifts For each entry, `dim` numbers: how many of each edge to
 *   add to the neighbour's position. It is empty if no edge is periodic.
 */

/** Lists each point's neighbours within a cut-off, with every periodic image. It uses the CPU. */
export class NeighbourFinder {
  #finder;

  /**
   * @private
   * @param {Owned<import("../wasm/search.js").Neighbours>} finder
   */
  constructor(finder) {
    requireOwned(finder, "NeighbourFinder.create()");
    this.#finder = finder;
  }

  /** @returns {Promise<NeighbourFinder>} */
  static async create() {
    if (arguments.length > 0) {
      throw new TypeError("NeighbourFinder.create takes no options; give them to find");
    }
    const { Neighbours } = await searchModule();
    return new NeighbourFinder(new Owned(new Neighbours(), "NeighbourFinder"));
  }

  /**
   * Each list is sorted by index and then shift. A pair at exactly the cut-off is left out.
   *
   * @param {{ dim: 2 | 3, positions: Floats }} points
   * @param {NeighbourOptions} options
   * @returns {NeighbourLists}
   */
  find(points, options) {
    const finder = this.#finder.get();
    const set = check.record("points", points, ["dim", "positions"]);
    const given = check.record("options", options, [
      "cutoff",
      "cell",
      "half",
      "nearest",
      "maxPairs",
    ]);
    const dim = check.dimension(set.dim);
    const positions = check.vectors("points.positions", set.positions, dim);
    return finder.find({
      dim,
      positions: widen(positions),
      cell: packCell(given.cell, dim),
      ...checkCutoff(given.cutoff, positions.length / dim),
      half: check.optional("half", given.half, check.boolean) ?? false,
      nearest: check.optional("nearest", given.nearest, check.whole),
      maxPairs: check.optional("maxPairs", given.maxPairs, check.whole),
    });
  }

  /**
   * Releases its memory.
   *
   * @returns {void}
   */
  free() {
    this.#finder.free();
  }
}

/**
 * @param {unknown} cutoff
 * @param {number} count The number of points.
 * @returns {{ cutoff?: number, lengths?: Floats, species?: Uint32Array }}
 */
function checkCutoff(cutoff, count) {
  if (check.kindOf(cutoff) !== "Object") {
    return { cutoff: check.number("cutoff", cutoff) };
  }
  if ("radii" in Object(cutoff)) {
    const { radii } = check.record("cutoff", cutoff, ["radii"]);
    return { lengths: widen(check.floats("cutoff.radii", radii, count)) };
  }
  const { species, table } = check.record("cutoff", cutoff, ["species", "table"]);
  return {
    species: check.typedArray("cutoff.species", species, ["Uint32Array"], count),
    lengths: widen(check.floats("cutoff.table", table)),
  };
}
