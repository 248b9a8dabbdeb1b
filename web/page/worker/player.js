// Shows a scene or a file on the canvas. With no GPU to draw, a scene runs on with figures only.

import { CellideError } from "../package/lib/errors.js";
import { fullModule } from "../package/lib/full-module.js";
import { Simulation } from "../package/simulation.js";
import { reply } from "./replies.js";

/** @import { Picture } from "../package/wasm/full.js" */
/** @import { Command } from "../messages.js" */

/** The milliseconds between two sendings of the figures, and that a batch of unseen steps aims at. */
const PERIOD = 200;

/**
 * @param {unknown} error
 * @returns {error is CellideError}
 */
function isOfGpu(error) {
  return error instanceof CellideError && ["gpu", "no-adapter"].includes(error.code);
}

export class Player {
  /** @type {OffscreenCanvas | undefined} */
  #canvas;
  #size = { width: 0, height: 0 };
  #colouring = "speed";
  #isRunning = false;
  /** @type {string | undefined} */
  #sceneText;
  /** @type {Picture | undefined} */
  #picture;
  /** @type {Simulation | undefined} */
  #unseen;
  #batch = 1;
  #lastSent = -Infinity;

  /**
   * @param {Command} command
   * @returns {void}
   */
  adjust(command) {
    const picture = this.#picture;
    switch (command.kind) {
      case "canvas":
        this.#canvas = command.canvas;
        break;
      case "size":
        this.#size = command;
        break;
      case "colouring":
        this.#colouring = command.name;
        picture?.setColouring(command.name);
        break;
      case "running":
        this.#isRunning = command.isRunning;
        picture?.setRunning(command.isRunning);
        break;
      case "orbit":
      case "pan":
        picture?.[command.kind](command.right, command.down);
        break;
      case "zoom":
        picture?.zoom(command.notches);
        break;
      case "home":
        picture?.home();
    }
  }

  /**
   * @param {string} text
   * @param {boolean} onGpu
   * @returns {Promise<void>}
   */
  async playScene(text, onGpu) {
    const { Picture } = await fullModule();
    this.#sceneText = text;
    await this.open((canvas) => Picture.ofScene(canvas, text, onGpu));
  }

  /**
   * @param {(canvas: OffscreenCanvas | undefined) => Picture} create
   * @returns {Promise<void>}
   */
  async open(create) {
    try {
      await (await fullModule()).openDevice();
      this.#picture = create(this.#canvas);
    } catch (error) {
      return this.#doWithoutGpu(error);
    }
    this.#picture.setColouring(this.#colouring);
    this.#picture.setRunning(this.#isRunning);
    reply({ kind: "picture", isShown: true });
  }

  /** @returns {void} */
  close() {
    this.#picture?.free();
    this.#unseen?.free();
    this.#picture = this.#unseen = undefined;
    reply({ kind: "picture", isShown: false });
  }

  /**
   * Takes the steps that are due, and draws. It lets new commands arrive before it returns.
   *
   * @returns {Promise<boolean>} Whether there is more to do without a command.
   */
  async advance() {
    if (this.#picture) {
      try {
        return await this.#draw(this.#picture);
      } catch (error) {
        await this.#doWithoutGpu(error);
      }
    }
    return this.#unseen ? this.#stepUnseen(this.#unseen) : false;
  }

  /**
   * @param {Picture} picture
   * @returns {Promise<boolean>}
   */
  async #draw(picture) {
    await new Promise(requestAnimationFrame);
    const hasMore = await picture.show(this.#size.width, this.#size.height);
    const figures = picture.figures();
    if (figures && (!hasMore || performance.now() > this.#lastSent + PERIOD)) {
      this.#lastSent = performance.now();
      reply({ kind: "figures", figures });
    }
    return hasMore;
  }

  /**
   * @param {Simulation} simulation
   * @returns {Promise<boolean>}
   */
  async #stepUnseen(simulation) {
    const isRunning = this.#isRunning;
    const started = performance.now();
    const status = await simulation.advance(isRunning ? this.#batch : 0);
    if (isRunning) {
      const fitting = (this.#batch * PERIOD) / (performance.now() - started);
      this.#batch = Math.ceil(Math.min(fitting, 2 * this.#batch));
    }
    const bodies = (await simulation.state()).radii.length;
    reply({ kind: "figures", figures: { ...status, bodies, stopped: null } });
    await new Promise((resolve) => setTimeout(resolve));
    return isRunning;
  }

  /**
   * Rethrows any error but the GPU's.
   *
   * @param {unknown} error
   * @returns {Promise<void>}
   */
  async #doWithoutGpu(error) {
    if (!isOfGpu(error)) {
      throw error;
    }
    this.close();
    const text = this.#sceneText;
    // The page has said already if there is no WebGPU at all.
    if (error.code === "gpu") {
      const outcome = text
        ? "The run starts again on the CPU, with no picture. Reset tries the GPU again."
        : "The pairs still stand. Find them again to get the picture back.";
      reply({ kind: "notice", text: `${error.message}\n${outcome}` });
    }
    if (text) {
      this.#unseen = await Simulation.create(text, { backend: "cpu", steps: Infinity });
    }
  }
}
