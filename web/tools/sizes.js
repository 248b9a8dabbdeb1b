// Fails if what a user downloads is too large. Each file is compressed alone, as a server would.

import { readFileSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";

import { DIST } from "./server.js";

const downloaded = readdirSync(DIST, { recursive: true, encoding: "utf8" }).filter(
  (name) => statSync(path.join(DIST, name)).isFile() && !/\.(d\.ts|md)$/.test(name),
);

/**
 * @param {string} what
 * @param {string[]} names
 * @param {number} limit In bytes.
 * @returns {void}
 */
function checkSize(what, names, limit) {
  const sizes = names.map((name) => gzipSync(readFileSync(path.join(DIST, name))).length);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  console.log(`${what}: ${total} bytes gzipped in ${names.length} files; the limit is ${limit}`);
  if (total >= limit || !names.some((name) => name.endsWith(".wasm"))) {
    console.error(`${what}: over the limit, or without a module`);
    process.exitCode = 1;
  }
}

checkSize(
  "the package, for searches alone",
  downloaded.filter((name) => name.startsWith("package") && !/wasm.full/.test(name)),
  1e6,
);
// The page imports the simulation's entry point, so its searches run in the full module too.
checkSize(
  "the page",
  downloaded.filter((name) => !/wasm.search/.test(name)),
  3e6,
);
