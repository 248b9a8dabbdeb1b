// Serves the last build, and drives a headless Chromium on it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { DIST, serve } from "../tools/server.js";

/** The options of a test. An unoptimised module on a software GPU needs most of this. */
export const LIMIT = { timeout: 90_000 };

const TESTS = fileURLToPath(new URL(".", import.meta.url));

const OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
const SWIFTSHADER = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--disable-gpu-watchdog",
  // A canvas can show WebGPU's frames only if the compositor runs on the same driver.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env.CELLIDE_CHROMIUM ?? candidates.find((file) => existsSync(file));
  assert.ok(found, "there is no chromium on PATH; install it, or set CELLIDE_CHROMIUM");
  return found;
}

/**
 * Starts a browser, on SwiftShader's WebGPU or with no adapter. The build is served at "/", and
 * this folder at "/tests/".
 *
 * `open(address)` gives a new tab as `{ page, errors, warnings, requests, foreign, assertClean,
 * loseDevices }`. Its `foreign` are the requests to other origins. No host name resolves.
 */
export async function launch({ webgpu }) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [...OFFLINE, ...(webgpu ? SWIFTSHADER : ["--disable-gpu"])],
    timeout: 30_000,
  });
  const server = await serve({ "/tests/": TESTS, "/": DIST });
  return {
    origin: server.origin,
    open: (address = "/tests/blank.html") => openTab(browser, server.origin, address),
    async close() {
      server.close();
      await browser.close();
    },
  };
}

async function openTab(browser, origin, address) {
  const page = await browser.newPage();
  page.setDefaultTimeout(30_000);
  const errors = [];
  const warnings = [];
  const requests = [];
  const foreign = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(message.text());
    if (message.type() === "warning") warnings.push(message.text());
  });
  page.context().on("request", (request) => {
    const url = new URL(request.url());
    if (url.origin === origin) requests.push(url.pathname);
    else if (url.protocol !== "data:") foreign.push(url.href);
  });
  await page.addInitScript(recordDevices);
  await page.goto(origin + address);
  return {
    page,
    errors,
    warnings,
    requests,
    foreign,
    assertClean: () => assert.deepEqual({ errors, foreign }, { errors: [], foreign: [] }),
    loseDevices: () => page.evaluate(() => globalThis.loseDevices()),
  };
}

/** Runs in the page. `loseDevices()` then destroys its devices, and tells how many there were. */
function recordDevices() {
  const devices = [];
  globalThis.loseDevices = async () => {
    const lost = devices.splice(0).map((device) => (device.destroy(), device.lost));
    return (await Promise.all(lost)).length;
  };
  const prototype = globalThis.GPUAdapter?.prototype;
  if (prototype) {
    const { requestDevice } = prototype;
    prototype.requestDevice = async function (descriptor) {
      const device = await requestDevice.call(this, descriptor);
      devices.push(device);
      return device;
    };
  }
}
