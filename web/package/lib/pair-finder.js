import { checkBodies } from "./bodies.js";
import * as check from "./checks.js";
import { packDomain } from "./domain.js";
import { searchModule } from "./modules.js";
import { Owned, requireOwned } from "./owned.js";
import { openings } from "./queue.js";

/** @import { Backend, Bodies, Domain, Report } from "./types.js" */

/**
 * @typedef {object} SearchOptions
 * @property {Bodies} [against] A second set. Each pair then has one body from each set.
 * @property {Domain} [domain] By default all axes are open.
 * @property {number} [margin] Bodies also pair if the gap between them is at most this.
 * @property {number} [maxPairs] A search fails if it has more pairs. The default is 250,000,000.
 */

/**
 * @typedef {object} Pairs
 * @property {Uint32Array<ArrayBuffer>} pairs The indices `i` and `j` of each pair, end to end.
 * @property {string | null} hash As `cellide pairs --json` prints it. Unsorted pairs have none.
 * @property {Report} report
 */

/**
 * @typedef {object} PartnerLists
 * @property {Uint32Array<ArrayBuffer>} offsets Body `i` has the partners from `offsets[i]` up to
 *   `offsets[i + 1]`.
 * @property {Uint32Array<ArrayBuffer>} indices All the lists, end to end. Each is sorted.
 * @property {Report} report
 */

const SEARCH_KEYS = ["against", "domain", "margin", "maxPairs"];

/** Finds every touching pair. Keep one from frame to frame, because it reuses its buffers. */
export class PairFinder {
  #finder;
  #module;

  /**
   * @private
   * @param {Owned<import("../wasm/search.js").Finder>} finder
   * @param {Awaited<ReturnType<typeof searchModule>>} module
   */
  constructor(finder, module) {
    requireOwned(finder, "PairFinder.create()");
    this.#finder = finder;
    this.#module = module;
  }

  /**
   * @param {{ backend?: Backend }} [options] The default back end is "auto".
   * @returns {Promise<PairFinder>}
   */
  static async create(options = {}) {
    const backend = check.backend(check.record("options", options, ["backend"]).backend);
    const module = await searchModule();
    const finder = await openings.add(() => module.Finder.create(backend));
    return new PairFinder(new Owned(finder, "PairFinder"), module);
  }

  /**
   * Every touching pair, once. Within one set, `i < j`. The arrays are copied before this returns.
   *
   * @param {Bodies} bodies
   * @param {SearchOptions & { sorted?: boolean }} [options] By default the pairs are sorted by `i`
   *   and then `j`. With `sorted: false` they come sooner, and in no fixed order.
   * @returns {Promise<Pairs>}
   */
  async find(bodies, options = {}) {
    const given = check.record("options", options, [...SEARCH_KEYS, "sorted"]);
    const isSorted = check.optional("sorted", given.sorted, check.boolean) ?? true;
    const { Sorted, Unsorted } = this.#module.Output;
    return this.#search(bodies, given, isSorted ? Sorted : Unsorted);
  }

  /**
   * The same pairs as a list for each body, as in a compressed sparse row matrix.
   *
   * @param {Bodies} bodies
   * @param {SearchOptions} [options]
   * @returns {Promise<PartnerLists>}
   */
  async neighbourLists(bodies, options = {}) {
    const given = check.record("options", options, SEARCH_KEYS);
    return this.#search(bodies, given, this.#module.Output.Lists);
  }

  /**
   * Releases its memory, once the searches that were already asked for have finished.
   *
   * @returns {void}
   */
  free() {
    this.#finder.free();
  }

  /**
   * @template Found
   * @param {unknown} bodies
   * @param {Record<string, unknown>} options
   * @param {import("../wasm/search.js").Output} output
   * @returns {Promise<Found>}
   */
  #search(bodies, options, output) {
    // A finder that was freed fails here, before any bodies are copied.
    this.#finder.get();
    const first = checkBodies("bodies", bodies);
    const second = check.optional("against", options.against, checkBodies);
    if (second && second.dim !== first.dim) {
      throw new RangeError(`against.dim is ${second.dim}, and bodies.dim is ${first.dim}`);
    }
    const domain = packDomain(options.domain, first.dim);
    const margin = check.optional("margin", options.margin, check.number) ?? 0;
    const maxPairs = check.optional("maxPairs", options.maxPairs, check.whole);

    const firstSet = new this.#module.BodySet(first);
    /** @type {typeof firstSet | undefined} */
    let secondSet;
    try {
      secondSet = second && new this.#module.BodySet(second);
    } catch (error) {
      firstSet.free();
      throw error;
    }
    // The module frees both sets.
    return this.#finder.enqueue((finder) =>
      finder.find(firstSet, secondSet, domain, margin, maxPairs, output),
    );
  }
}
