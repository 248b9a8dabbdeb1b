// The module with simulation and drawing. A program that imports this file searches with it too,
// and so downloads one module and opens one device.

import { lazyModule, replaceSearchModule } from "./modules.js";

export const fullModule = lazyModule(
  () => import("../wasm/full.js"),
  new URL("../wasm/full_bg.wasm", import.meta.url),
);

replaceSearchModule(fullModule);
