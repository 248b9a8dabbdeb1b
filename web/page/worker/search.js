// Searches a user's file, and keeps its pairs until they are downloaded.

import { fullModule } from "../package/lib/full-module.js";
import { reply } from "./replies.js";

/** @import { ParticleFile } from "../package/wasm/full.js" */

/** A longer list would not fit one string, so it is written in pieces of this many indices. */
const PIECE = 1 << 17;

/** @type {{ name: string, pairs: Uint32Array }} */
let found = { name: "", pairs: new Uint32Array() };

/**
 * @param {File} file
 * @param {string[]} columns
 * @param {number | undefined} radius
 * @param {number} margin
 * @returns {Promise<ParticleFile>}
 */
export async function searchFile(file, columns, radius, margin) {
  const { ParticleFile } = await fullModule();
  const { name } = file;
  ParticleFile.checkSize(name, file.size);
  const opened = new ParticleFile(name, new Uint8Array(await file.arrayBuffer()), columns);
  const { bodies, hash, pairs } = opened.search(radius, margin);
  found = { name, pairs };
  reply({ kind: "pairs", name, bodies, hash, pairs: pairs.length / 2 });
  return opened;
}

/**
 * Sends the pairs as `cellide pairs --output` writes them.
 *
 * @returns {void}
 */
export function writeCsv() {
  const { name, pairs } = found;
  const pieces = [new Blob(["i,j\n"])];
  for (let start = 0; start < pairs.length; start += PIECE) {
    let text = "";
    for (let at = start; at < Math.min(start + PIECE, pairs.length); at += 2) {
      text += `${pairs[at]},${pairs[at + 1]}\n`;
    }
    pieces.push(new Blob([text]));
  }
  reply({ kind: "csv", name, csv: new Blob(pieces, { type: "text/csv" }) });
}
