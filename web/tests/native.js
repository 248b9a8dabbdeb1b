// Asks the native command for the answers that the package must give.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

/** Runs the command on the CPU in a folder that holds these files, and returns its JSON. */
export function native(args, files = {}) {
  const binary = process.env.CELLIDE_BINARY;
  assert.ok(binary, "set CELLIDE_BINARY to the native command, or run this through web/check");
  const folder = mkdtempSync(path.join(tmpdir(), "cellide-"));
  try {
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(path.join(folder, name), content);
    }
    const options = { cwd: folder, encoding: "utf8", timeout: 60_000, stdio: "pipe" };
    return JSON.parse(execFileSync(binary, [...args, "--backend", "cpu", "--json"], options));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A table of the bodies. JavaScript prints each number so that it reads back as the same f64. */
export function table({ dim, positions, radii, min, max }) {
  const axes = ["x", "y", "z"].slice(0, dim);
  const vector = (array, body) => array.subarray(dim * body, dim * body + dim).join();
  const header = min
    ? ["min", "max"].flatMap((end) => axes.map((axis) => axis + end))
    : [...axes, "r"];
  const rows = Array.from({ length: (min ?? positions).length / dim }, (_, body) =>
    min
      ? `${vector(min, body)},${vector(max, body)}`
      : `${vector(positions, body)},${radii[body] ?? radii}`,
  );
  return [header.join(), ...rows, ""].join("\n");
}

/** What `cellide pairs` says for the arguments of `find`. */
export function nativePairs(bodies, { against, margin, domain } = {}) {
  const args = ["pairs", "first.csv"];
  const files = { "first.csv": table(bodies) };
  if (against) {
    args.push("--against", "second.csv");
    files["second.csv"] = table(against);
  }
  if (margin) args.push("--margin", String(margin));
  if (domain) {
    const axes = [..."xyz"].filter((_, axis) => domain.periodic[axis]).join("");
    args.push(`--box=${[...domain.min, ...domain.max]}`, "--periodic", axes);
  }
  return native(args, files);
}
