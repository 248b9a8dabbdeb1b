// Times the package's CPU search in Chromium, against one native thread and against flatbush.
//
//   CELLIDE_BINARY=target/release/cellide node web/bench/compare.js [BODIES]

import assert from "node:assert/strict";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { launch } from "../tests/harness.js";
import { native } from "../tests/native.js";
import { scatter } from "../tests/scenes.js";

/** Each time is the best of so many. The first runs also let the browser optimise the module. */
const REPEATS = 7;

const FLATBUSH = fileURLToPath(new URL("../node_modules/flatbush/flatbush.js", import.meta.url));

/**
 * The bodies as a NumPy array, from which the command reads f32. It would read a table as f64.
 *
 * @param {import("../package/index.js").Bodies} bodies
 * @returns {{ columns: string, file: Buffer }}
 */
function numpyFile({ dim, positions, radii, min, max }) {
  const axes = ["x", "y", "z"].slice(0, dim);
  const names = min
    ? ["min", "max"].flatMap((end) => axes.map((axis) => axis + end))
    : [...axes, "r"];
  const [first, second] = min ? [min, max] : [positions, radii];
  const count = first.length / dim;
  const width = names.length - dim;
  const rows = new Float32Array(count * names.length);
  for (let body = 0; body < count; body++) {
    rows.set(first.subarray(dim * body, dim * (body + 1)), names.length * body);
    rows.set(second.subarray(width * body, width * (body + 1)), names.length * body + dim);
  }
  const fields = `{'descr': '<f4', 'fortran_order': False, 'shape': (${count}, ${names.length}), }`;
  // The magic string, version 1.0, and the length of the rest, which pads the header to 128 bytes.
  const header = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${fields.padEnd(117)}\n`, "latin1");
  return { columns: names.join(), file: Buffer.concat([header, Buffer.from(rows.buffer)]) };
}

/**
 * Runs in the page. Both libraries go from typed arrays to an unsorted list of pairs.
 *
 * @param {{ scene: Parameters<typeof scatter>[0], repeats: number }} job
 * @returns {Promise<{ hash: string, ours: Timing, flatbush?: Timing }>}
 * @typedef {{ milliseconds: number, pairs: number }} Timing
 */
async function timeInPage({ scene, repeats }) {
  const { PairFinder } = await import("/package/index.js");
  const bodies = (await import("/tests/scenes.js")).scatter(scene);
  const best = async (search) => {
    const timing = { milliseconds: Infinity, pairs: 0 };
    for (let run = 0; run < repeats; run++) {
      // A pause lets the browser swap in the code that it has optimised meanwhile.
      await new Promise((resolve) => setTimeout(resolve, 100));
      const start = performance.now();
      timing.pairs = (await search()).length / 2;
      timing.milliseconds = Math.min(timing.milliseconds, performance.now() - start);
    }
    return timing;
  };

  const finder = await PairFinder.create({ backend: "cpu" });
  const { hash } = await finder.find(bodies);
  const ours = await best(async () => (await finder.find(bodies, { sorted: false })).pairs);
  finder.free();
  if (scene.dim !== 2 || !scene.boxes) {
    return { hash, ours };
  }

  const { min, max } = bodies;
  const flatbush = await best(() => {
    const tree = new globalThis.Flatbush(scene.count, 16, Float32Array);
    for (let i = 0; i < scene.count; i++) {
      tree.add(min[2 * i], min[2 * i + 1], max[2 * i], max[2 * i + 1]);
    }
    tree.finish();
    const pairs = [];
    for (let i = 0; i < scene.count; i++) {
      tree.search(min[2 * i], min[2 * i + 1], max[2 * i], max[2 * i + 1], (j) => {
        if (i < j) pairs.push(i, j);
        return false;
      });
    }
    return pairs;
  });
  return { hash, ours, flatbush };
}

const count = Number(process.argv[2] ?? 1e6);
assert.ok(Number.isInteger(count) && count > 0, "the number of bodies must be a whole number");
// The command runs in a folder of its own.
process.env.CELLIDE_BINARY &&= path.resolve(process.env.CELLIDE_BINARY);

const browser = await launch({ webgpu: false });
try {
  const { page } = await browser.open();
  await page.addScriptTag({ path: FLATBUSH });
  const rows = {};
  for (const [name, scene] of Object.entries({
    "3D spheres": { count, dim: 3 },
    "2D circles": { count, dim: 2 },
    "2D boxes": { count, dim: 2, boxes: true },
  })) {
    const { columns, file } = numpyFile(scatter(scene));
    const options = ["--columns", columns, "--threads", "1", "--repeat", String(REPEATS)];
    const peer = native(["pairs", "bodies.npy", ...options], { "bodies.npy": file });
    const { hash, ours, flatbush } = await page.evaluate(timeInPage, { scene, repeats: REPEATS });
    assert.equal(hash, peer.hash, "the package and the command disagree");
    assert.equal((flatbush ?? ours).pairs, peer.pairs, "the numbers of pairs differ");

    const round = (value) => Number(value.toPrecision(3));
    rows[name] = {
      pairs: peer.pairs,
      "package, ms": round(ours.milliseconds),
      "native, ms": round(1000 * peer.seconds),
      "package / native": round(ours.milliseconds / (1000 * peer.seconds)),
      ...(flatbush && {
        "flatbush, ms": round(flatbush.milliseconds),
        "flatbush / package": round(flatbush.milliseconds / ours.milliseconds),
      }),
    };
  }
  console.log(`${count} bodies in Chromium ${page.context().browser().version()}`);
  console.table(rows);
} finally {
  await browser.close();
}
