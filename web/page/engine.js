// The page's end of a worker that runs the engine.

/** @import { Command, Reply } from "./messages.js" */

export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  #listen;

  /** @param {(reply: Reply) => void} listen */
  constructor(listen) {
    this.#listen = listen;
  }

  /** @returns {boolean} */
  get isStarted() {
    return this.#worker !== undefined;
  }

  /**
   * Starts a new worker. Any other is ended first, however busy it is, which also frees its memory.
   *
   * @returns {void}
   */
  start() {
    this.stop();
    const worker = new Worker(new URL("worker/main.js", import.meta.url), { type: "module" });
    /** @param {Reply} reply */
    const receive = (reply) => {
      if (worker === this.#worker) {
        if (reply.kind === "crashed") {
          this.stop();
        }
        this.#listen(reply);
      }
    };
    worker.onmessage = (event) => receive(event.data);
    worker.onerror = (event) => {
      const reason = event.message || "its files could not be loaded";
      receive({
        kind: "crashed",
        text: `The engine has stopped, perhaps for lack of memory: ${reason}`,
      });
    };
    this.#worker = worker;
  }

  /** @returns {void} */
  stop() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  /**
   * @param {Command} command
   * @returns {void}
   */
  send(command) {
    this.#worker?.postMessage(command, command.kind === "canvas" ? [command.canvas] : []);
  }
}
