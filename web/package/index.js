// The entry point for searches.

export { BroadPhase } from "./lib/broad-phase.js";
export { CellideError } from "./lib/errors.js";
export { NeighbourFinder } from "./lib/neighbour-finder.js";
export { PairFinder } from "./lib/pair-finder.js";

/** @typedef {import("./lib/types.js").Backend} Backend */
/** @typedef {import("./lib/types.js").Bodies} Bodies */
/** @typedef {import("./lib/types.js").Domain} Domain */
/** @typedef {import("./lib/types.js").Report} Report */
/** @typedef {import("./lib/broad-phase.js").Filter} Filter */
/** @typedef {import("./lib/broad-phase.js").Shape} Shape */
/** @typedef {import("./lib/neighbour-finder.js").NeighbourLists} NeighbourLists */
/** @typedef {import("./lib/pair-finder.js").Pairs} Pairs */
