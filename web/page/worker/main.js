// A worker that runs the engine for one view. It does the page's commands in order, and draws
// between them: the engine's objects cannot be touched while a call on them is awaited.

import { CellideError } from "../package/lib/errors.js";
import { fullModule } from "../package/lib/full-module.js";
import { unlessPanicked } from "../package/lib/panics.js";
import { runBenchmark } from "./benchmark.js";
import { Player } from "./player.js";
import { messageOf, reply } from "./replies.js";
import { searchFile, writeCsv } from "./search.js";

/** @import { Command } from "../messages.js" */

/** @type {Command[]} */
const commands = [];
const player = new Player();
let isServing = false;

// The library's warnings, such as those about a file, are for the user.
console.warn = (text) =>
  reply({ kind: "notice", text: String(text).replace(/^cellide: /, "Warning: ") });

onmessage = (event) => {
  commands.push(event.data);
  if (!isServing) {
    isServing = true;
    unlessPanicked(serve).catch((error) => reply({ kind: "crashed", text: messageOf(error) }));
  }
};

/** @returns {Promise<void>} */
async function serve() {
  for (let hasMore = true; hasMore || commands.length;) {
    try {
      for (let command; (command = commands.shift());) {
        await perform(command);
      }
      hasMore = await player.advance();
    } catch (error) {
      if (!(error instanceof CellideError)) {
        throw error;
      }
      player.close();
      reply({ kind: "failed", text: error.message });
      hasMore = false;
    }
  }
  isServing = false;
}

/**
 * @param {Command} command
 * @returns {Promise<void>}
 */
async function perform(command) {
  const engine = await fullModule();
  switch (command.kind) {
    case "scene":
      return player.playScene(command.text, command.onGpu);
    case "file": {
      const { radius, margin } = command;
      const file = await searchFile(command.file, command.columns, radius, margin);
      return player.open((canvas) => engine.Picture.ofFile(canvas, file, radius, margin));
    }
    case "csv":
      return writeCsv();
    case "benchmark":
      return runBenchmark(command.scene, command.sizes);
    default:
      return player.adjust(command);
  }
}
