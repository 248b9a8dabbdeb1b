// Uses the page as a visitor does. With CELLIDE_SCREENSHOTS set to a folder, it saves each view there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { launch } from "./harness.js";

/** Several of these tests time searches on a software GPU. */
const LIMIT = { timeout: 300_000 };
const SIZES = { wide: { width: 1280, height: 800 }, narrow: { width: 360, height: 740 } };

const folder = mkdtempSync(path.join(tmpdir(), "cellide-page-"));
after(() => rmSync(folder, { recursive: true }));
const inFolder = (name) => path.join(folder, name);

function cellide(line) {
  const args = [...line.split(" "), "--backend", "cpu", "--json"];
  return JSON.parse(execFileSync(process.env.CELLIDE_BINARY, args, { cwd: folder, stdio: "pipe" }));
}

function refusalOf(name) {
  try {
    execFileSync(process.env.CELLIDE_BINARY, ["pairs", name], { cwd: folder, stdio: "pipe" });
  } catch (error) {
    return String(error.stderr)
      .trim()
      .replace(/^error: /, "");
  }
  assert.fail(`the command took ${name}`);
}

async function until(what, check) {
  for (const end = Date.now() + 120_000; Date.now() < end; await sleep(100)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`waited in vain for ${what}`);
}

const figures = (page, view) =>
  page.$$eval(`#${view}-figures div`, (items) =>
    Object.fromEntries(items.map((item) => [...item.children].map((part) => part.textContent))),
  );
const steps = async (page) => Number((await figures(page, "watch")).Steps?.replaceAll(",", ""));
const pastStep = (page, least) => until(`step ${least}`, async () => (await steps(page)) > least);
const notice = (page, view) => until("a notice", () => page.textContent(`#${view}-notice`));
const pairsOf = (page, hash) =>
  until(`the hash ${hash}`, async () => (await figures(page, "file")).Hash === hash);

/** The picture once it has stopped changing, and differs from `other`. A blank one compresses to nothing. */
async function still(page, view, other) {
  let last;
  return until("a still picture", async () => {
    const now = await page.locator(`#${view}-picture canvas`).screenshot();
    const isStill = last?.equals(now) && now.length > 20_000 && !other?.equals(now);
    last = now;
    await sleep(300);
    return isStill && now;
  });
}

async function checkLayouts(page, name) {
  for (const [layout, size] of Object.entries(SIZES)) {
    await page.setViewportSize(size);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= size.width, `${name} is ${width} wide on a ${layout} screen`);
    if (process.env.CELLIDE_SCREENSHOTS) {
      await sleep(1500);
      const file = path.join(process.env.CELLIDE_SCREENSHOTS, `${name}-${layout}.png`);
      await page.screenshot({ path: file, fullPage: true });
    }
  }
  await page.setViewportSize(SIZES.wide);
}

/** Destroys the device of the newest worker when it is next used. */
const loseDevice = (page) =>
  page
    .workers()
    .at(-1)
    .evaluate(() => {
      const { prototype } = globalThis.GPUDevice;
      const { pushErrorScope } = prototype;
      prototype.pushErrorScope = function (filter) {
        prototype.pushErrorScope = pushErrorScope;
        this.destroy();
        this.pushErrorScope(filter);
      };
    });

for (const webgpu of [true, false]) {
  describe(`the page ${webgpu ? "with" : "without"} WebGPU`, () => {
    const suffix = webgpu ? "" : "-no-webgpu";
    let browser;
    before(async () => (browser = await launch({ webgpu })));
    after(() => browser.close());

    const visit = (name, view, work) =>
      test(name, LIMIT, async (t) => {
        const tab = await browser.open(`/#${view}`);
        t.after(() => tab.page.close());
        await tab.page.waitForSelector(`#${view}-view`);
        await work(tab.page, tab);
        tab.assertClean();
      });

    visit("runs, pauses and resets by keyboard", "watch", async (page) => {
      assert.match(
        await page.textContent("#adapter"),
        webgpu ? /swiftshader.*software/ : /no WebGPU/,
      );
      await pastStep(page, 100);
      await page.focus("#bodies");
      for (let tabs = 0; tabs < (webgpu ? 3 : 1); tabs++) await page.keyboard.press("Tab");
      await page.keyboard.press("Space");
      assert.equal(await page.textContent("#pause"), "Resume");
      await sleep(3000);
      const paused = await steps(page);
      await checkLayouts(page, `watch${suffix}`);
      await sleep(500);
      assert.equal(await steps(page), paused);
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await until("the start", async () => (await steps(page)) === 0);
      await page.click("#pause");
      await pastStep(page, 0);
    });

    visit("runs every preset with the count that is asked for", "watch", async (page) => {
      for (const preset of ["gas", "mix", "pile", "bed", "hopper", "heap", "boxes"]) {
        await page.selectOption("#preset", preset);
        await page.fill("#bodies", "400");
        await page.keyboard.press("Tab");
        const { solver } = cellide(`run ${preset} --bodies 400 --steps 1`);
        await until(preset, async () => {
          const { Bodies, Solver, Time } = await figures(page, "watch");
          return Number(Bodies) <= 400 && Solver === solver && Number(Time) > 0.5;
        });
        assert.equal(await page.textContent("#watch-notice"), "");
        if (webgpu) await checkLayouts(page, `preset-${preset}`);
      }
    });

    visit("finds a file's pairs as the command does", "file", async (page, tab) => {
      cellide("run bed --bodies 1500 --steps 3000 --checkpoint bed.ckpt");
      cellide("run boxes --bodies 200 --steps 300 --checkpoint boxes.ckpt");
      cellide("convert boxes.ckpt --output boxes.gsd");
      for (const ending of ["csv.gz", "npy", "xyz", "data", "dump"])
        cellide(`convert bed.ckpt --output bed.${ending}`);
      for (const name of [
        "boxes.gsd",
        "bed.csv.gz",
        "bed.ckpt",
        "bed.npy",
        "bed.xyz",
        "bed.data",
        "bed.dump",
      ]) {
        await page.setInputFiles("#chosen", inFolder(name));
        await until(name, async () => (await figures(page, "file")).File === name);
        await pairsOf(page, cellide(`pairs ${name}`).hash);
      }
      const picture = webgpu && (await still(page, "file"));
      await checkLayouts(page, `file${suffix}`);
      await page.fill("#radius", "0.45");
      await page.fill("#margin", "0.3");
      await page.keyboard.press("Enter");
      await pairsOf(
        page,
        cellide("pairs bed.dump --radius 0.45 --margin 0.3 --output pairs.csv").hash,
      );
      if (webgpu) await still(page, "file", picture);
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.click("#download"),
      ]);
      assert.equal(
        readFileSync(await download.path(), "utf8"),
        readFileSync(inFolder("pairs.csv"), "utf8"),
      );
      assert.deepEqual(
        tab.requests.filter((name) => !/^\/$|\.(js|css|wasm)$/.test(name)),
        [],
      );
    });

    if (webgpu) {
      visit("keeps the pairs if only the picture fails", "file", async (page) => {
        cellide("run bed --bodies 300 --steps 1 --checkpoint few.ckpt");
        await page.fill("#radius", "0.7");
        await page.setInputFiles("#chosen", inFolder("few.ckpt"));
        assert.match(await notice(page, "file"), /radius/);
        await pairsOf(page, cellide("pairs few.ckpt --radius 0.7").hash);
        assert.ok(await page.isEnabled("#download"));
      });
    }

    visit("refuses bad files with the command's message, as text", "file", async (page) => {
      const markup = "<img src=x onerror=alert(1)>";
      const files = {
        [`${markup}.csv`]: `x,y,z,r\n0,0,0,1\n1,${markup},0,1\n`,
        "negative.csv": "x,y,z,r\n0,0,0,-1\n",
        "short.xyz": "5\n\nH 0 0 0\n",
        "huge.dump": "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n4000000000\n",
      };
      for (const [name, text] of Object.entries(files)) {
        writeFileSync(inFolder(name), text);
        await page.setInputFiles("#chosen", inFolder(name));
        assert.equal(await notice(page, "file"), refusalOf(name));
        assert.equal(await page.locator("img").count(), 0);
        assert.ok(await page.isDisabled("#download"));
        if (name.includes(markup)) await checkLayouts(page, `bad-file${suffix}`);
      }
      // It is sparse, and takes no room on the disk.
      writeFileSync(inFolder("vast.csv"), "");
      truncateSync(inFolder("vast.csv"), 5e9);
      await page.setInputFiles("#chosen", inFolder("vast.csv"));
      assert.match(await notice(page, "file"), /^vast.csv: .*5000 MB of file need about 10.0 GB/);
    });

    visit("takes the names of columns for a table with no header", "file", async (page) => {
      writeFileSync(inFolder("bare.txt"), "7 0 0 0 1\n8 1 1 0 1\n9 5 0 0 1\n");
      await page.setInputFiles("#chosen", inFolder("bare.txt"));
      assert.match(await notice(page, "file"), /no header/);
      await page.fill("#columns", "['id', 'x', 'y', 'z', 'r']");
      await page.keyboard.press("Enter");
      await pairsOf(page, cellide("pairs bare.txt --columns id,x,y,z,r").hash);
      if (webgpu) await page.waitForSelector("#file-picture");
      assert.equal(await page.textContent("#file-notice"), "");
      await checkLayouts(page, `columns${suffix}`);
    });

    visit("takes a dropped file from any view", "benchmark", async (page) => {
      const dataTransfer = await page.evaluateHandle(() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["x,y\n0,0\n1,0\n5,0\n"], "points.csv"));
        return transfer;
      });
      await page.dispatchEvent("h1", "drop", { dataTransfer });
      assert.match(await notice(page, "file"), /no sizes; set a radius/);
      await page.fill("#radius", "0.6");
      await page.keyboard.press("Enter");
      await until("one pair", async () => (await figures(page, "file")).Pairs === "1");
    });

    visit("benchmarks, stays responsive, and copies its report", "benchmark", async (page) => {
      await page.selectOption("#largest", "3000000");
      await page.click("#run");
      await page.waitForSelector("#plot svg");
      await page.click("#run");
      assert.equal(await page.textContent("#progress"), "Stopped.");
      await until("the worker's end", () => page.workers().length === 0);

      await page.selectOption("#largest", "100000");
      await page.click("#run");
      await until("the end", async () => (await page.textContent("#progress")) === "Finished.");
      await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
      await page.click("#copy");
      const report = await until("the report", () =>
        page.evaluate(() => navigator.clipboard.readText()),
      );
      cellide("generate uniform --bodies 100000 --output uniform.npy");
      assert.ok(report.includes(`100000 bodies: ${cellide("pairs uniform.npy").hash}`), report);
      assert.match(
        report,
        webgpu ? /swiftshader[^]*Lists( +equal){3}[^]*GPU stages/ : /no WebGPU[^]*CPU stages/,
      );
      assert.equal(await page.locator("#plot circle").count(), webgpu ? 6 : 3);
      await checkLayouts(page, `benchmark${suffix}`);
    });

    if (!webgpu) return;

    visit("moves the camera by mouse, keyboard and touch, and recolours", "watch", async (page) => {
      await page.selectOption("#preset", "bed");
      await page.fill("#bodies", "600");
      await page.keyboard.press("Tab");
      await until("contacts", async () => Number((await figures(page, "watch")).Time) > 5);
      await page.click("#pause");
      await page.focus("#watch-picture");
      const home = await still(page, "watch");
      const session = await page.context().newCDPSession(page);
      const touch = async (from, to) => {
        const points = (places) => places.map((x, id) => ({ x, y: 450, id }));
        await session.send("Input.dispatchTouchEvent", {
          type: "touchStart",
          touchPoints: points(from),
        });
        await session.send("Input.dispatchTouchEvent", {
          type: "touchMove",
          touchPoints: points(to),
        });
        await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      };
      const drag = async () => {
        await page.mouse.move(600, 450);
        await page.mouse.down();
        await page.mouse.move(700, 480);
        await page.mouse.up();
      };
      const moves = [
        drag,
        () => page.mouse.wheel(0, -300),
        () => page.keyboard.press("ArrowLeft"),
        () => page.keyboard.press("+"),
        () => touch([600], [700]),
        () => touch([600, 700], [550, 750]),
      ];
      for (const move of moves) {
        await move();
        const moved = await still(page, "watch", home);
        await page.keyboard.press("Home");
        assert.ok(home.equals(await still(page, "watch", moved)));
      }
      let last = home;
      for (const colouring of ["type", "contacts", "forces"]) {
        await page.selectOption("#watch-colouring", colouring);
        last = await still(page, "watch", last);
      }
      await checkLayouts(page, "force-chains");
    });

    visit("steps grains on the GPU, and carries on when that is lost", "watch", async (page) => {
      await page.fill("#bodies", "600");
      await page.selectOption("#backend", "gpu");
      await until("the GPU", async () => (await figures(page, "watch"))["Stepped on"] === "GPU");
      await pastStep(page, 200);
      await page.selectOption("#watch-colouring", "contacts");
      await checkLayouts(page, "watch-on-gpu");
      assert.equal(await page.textContent("#watch-notice"), "");
      await loseDevice(page);
      await until("the notice", async () =>
        /lost[^]*on the CPU/.test(await page.textContent("#watch-notice")),
      );
      await until("the CPU", async () => (await figures(page, "watch"))["Stepped on"] === "CPU");
      await pastStep(page, await steps(page));
      await checkLayouts(page, "lost-device");
      await page.click("#reset");
      await until("the GPU", async () => (await figures(page, "watch"))["Stepped on"] === "GPU");
    });

    visit("finishes a benchmark on the CPU when the GPU is lost", "benchmark", async (page) => {
      await page.selectOption("#largest", "1000000");
      await page.click("#run");
      await page.waitForSelector("#plot svg");
      await loseDevice(page);
      assert.match(await notice(page, "benchmark"), /Only the CPU.*lost/);
      await until("the end", async () => (await page.textContent("#progress")) === "Finished.");
      assert.equal(await page.locator("#plot .cpu circle").count(), 5);
    });
  });
}
