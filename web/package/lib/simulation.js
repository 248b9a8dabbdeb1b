import * as check from "./checks.js";
import { fullModule } from "./full-module.js";
import { Owned, requireOwned } from "./owned.js";
import { openings } from "./queue.js";

/** @import { Backend } from "./types.js" */

/**
 * @typedef {object} SimulationOptions
 * @property {Backend} [backend] The default is "auto". Only soft grains can use the GPU.
 * @property {number} [steps] The length of the run, in place of the scene's. It may be `Infinity`.
 * @property {number} [time] The same, as a time that is reached exactly.
 */

/**
 * @typedef {object} Status
 * @property {"impulse" | "event" | "soft" | "rigid"} solver
 * @property {"cpu" | "gpu"} backend
 * @property {string | null} adapter The GPU's name, if one is used.
 * @property {string | null} fallback Why the GPU could not be used, if it was allowed.
 * @property {number} time
 * @property {number} dt
 * @property {number} steps
 * @property {number} collisions
 * @property {string | null} stage The stage that took the last step, if the scene has stages.
 * @property {boolean} isFinished
 */

/**
 * @typedef {object} State A copy of the bodies at one moment.
 * @property {2 | 3} dim
 * @property {Float64Array<ArrayBuffer>} positions `dim` numbers for each body.
 * @property {Float64Array<ArrayBuffer>} velocities `dim` numbers for each body.
 * @property {Float64Array<ArrayBuffer>} spins Three numbers for each body, even in 2D.
 * @property {Float64Array<ArrayBuffer>} radii
 * @property {Float64Array<ArrayBuffer>} masses
 * @property {Uint32Array<ArrayBuffer>} types
 * @property {Float64Array<ArrayBuffer>} ids A whole number that stays with each body, as others
 *   enter and leave.
 * @property {Float64Array<ArrayBuffer>} halfExtents Three numbers for each body, which are zero for
 *   a sphere. It is empty except under the rigid solver.
 * @property {Float64Array<ArrayBuffer>} orientations A quaternion (x, y, z, w) for each body. It is
 *   empty except under the rigid solver.
 * @property {number} kineticEnergy
 * @property {number} potentialEnergy
 * @property {string} hash Of the whole state, as `state_hash` in `cellide run --json`.
 */

/** A scene on its way through its stages. It writes none of the scene's outputs. */
export class Simulation {
  #job;

  /**
   * The job cannot be read while a call on it is awaited, so each call leaves its status here.
   *
   * @type {Status}
   */
  #status;

  /**
   * @private
   * @param {Owned<import("../wasm/full.js").SceneJob>} job
   */
  constructor(job) {
    requireOwned(job, "Simulation.create(scene)");
    this.#job = job;
    this.#status = job.get().status();
  }

  /**
   * @param {string} scene The text of a scene file. It cannot name other files.
   * @param {SimulationOptions} [options]
   * @returns {Promise<Simulation>}
   */
  static async create(scene, options = {}) {
    const text = check.string("scene", scene);
    const given = check.record("options", options, ["backend", "steps", "time"]);
    const backend = check.backend(given.backend);
    const steps = check.optional("steps", given.steps, checkSteps);
    const time = check.optional("time", given.time, checkTime);
    if (steps !== undefined && time !== undefined) {
      throw new TypeError("options has both steps and time, and may have only one");
    }
    const { SceneJob } = await fullModule();
    const job = await openings.add(() => SceneJob.create(text, backend, steps, time));
    return new Simulation(new Owned(job, "Simulation"));
  }

  /**
   * Where the run stood when the last call of `advance` finished.
   *
   * @returns {Status}
   */
  get status() {
    this.#job.get();
    return { ...this.#status };
  }

  /**
   * Takes so many steps, or fewer if the run ends first. With `Infinity` it runs to the end.
   *
   * @param {number} steps
   * @returns {Promise<Status>}
   */
  async advance(steps) {
    const count = checkSteps("steps", steps);
    return this.#job.enqueue(async (job) => {
      try {
        await job.advance(count);
      } finally {
        this.#status = job.status();
      }
      return { ...this.#status };
    });
  }

  /**
   * The bodies, once the steps that were already asked for have been taken.
   *
   * @returns {Promise<State>}
   */
  async state() {
    return this.#job.enqueue((job) => job.state());
  }

  /**
   * Releases its memory, once the calls that were already made have finished.
   *
   * @returns {void}
   */
  free() {
    this.#job.free();
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {number}
 */
function checkSteps(name, value) {
  return value === Infinity ? value : check.whole(name, value, Number.MAX_SAFE_INTEGER);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {number}
 */
function checkTime(name, value) {
  const time = check.number(name, value);
  if (time < 0 || time === Infinity) {
    throw new RangeError(`${name} is ${time}, and must be finite and not negative`);
  }
  return time;
}
