// The entry point for simulations. It has the searches too, and loads the larger module for both.

export * from "./index.js";
export { Simulation } from "./lib/simulation.js";

/** @typedef {import("./lib/simulation.js").State} State */
/** @typedef {import("./lib/simulation.js").Status} Status */
