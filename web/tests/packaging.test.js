// The package as users get it: packed by npm, installed in a project, and type-checked there.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

const WEB = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(path.join(tmpdir(), "cellide-"));
const read = (name) => readFileSync(path.join(WEB, name), "utf8");

function run(command, ...args) {
  const options = { cwd: project, encoding: "utf8", timeout: 90_000 };
  const { status, stdout, stderr } = spawnSync(command, args, options);
  assert.equal(status, 0, stdout + stderr);
  return stdout.trim();
}

function typeCheck(...files) {
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  run(path.join(WEB, "node_modules/.bin/tsc"), ...options, "--allowJs", "--checkJs", ...files);
}

before(() => {
  writeFileSync(path.join(project, "package.json"), '{ "type": "module" }');
  const archive = run("npm", "pack", "--silent", path.join(WEB, "dist/package"));
  run("npm", "install", "--offline", "--no-audit", `./${archive}`);
});
after(() => rmSync(project, { recursive: true }));

test("the manual's examples have the right types, and print what their comments say", () => {
  const examples = [...read("README.md").matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);
  assert.ok(examples.length >= 4);
  const files = examples.map((code, index) => {
    const file = `example-${index}.js`;
    writeFileSync(path.join(project, file), code);
    const comments = [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map((match) => match[1]);
    assert.equal(run(process.execPath, file), comments.join("\n"));
    return file;
  });
  typeCheck(...files);
});

test("the types refuse wrong calls", () => {
  const code = `
    import { type Bodies, PairFinder, Simulation } from "cellide/simulation";
    const bodies: Bodies = { dim: 2, positions: new Float32Array(), radii: 1 };
    const finder = await PairFinder.create();
    // @ts-expect-error
    await finder.find({ ...bodies, dim: 4 });
    // @ts-expect-error
    await finder.find(bodies, { marign: 1 });
    // @ts-expect-error
    const pairs: Float32Array = (await finder.find(bodies)).pairs;
    // @ts-expect-error
    const steps: string = (await Simulation.create("")).status.steps;
    // @ts-expect-error
    new PairFinder();`;
  writeFileSync(path.join(project, "wrong.ts"), code);
  typeCheck("wrong.ts");
});

test("the package has the library's version", () => {
  const [, version] = read("../Cargo.toml").match(/^version = "(.*)"/m);
  assert.equal(JSON.parse(read("dist/package/package.json")).version, version);
});
