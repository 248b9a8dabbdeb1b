// Loads a WebAssembly module when it is first needed.

/** @typedef {typeof import("../wasm/search.js")} SearchModule */

/**
 * @template {{ default: (options: { module_or_path: URL | BufferSource }) => Promise<unknown> }} Glue
 * @param {() => Promise<Glue>} importGlue
 * @param {URL} url The module itself.
 * @returns {() => Promise<Glue>} A function that loads it once, or tries again if that failed.
 */
export function lazyModule(importGlue, url) {
  /** @type {Promise<Glue> | undefined} */
  let loading;
  const load = async () => {
    const glue = await importGlue();
    // Node's fetch cannot read files. An import of node:fs would trouble browsers' bundlers.
    const files = url.protocol === "file:" && globalThis.process?.getBuiltinModule?.("node:fs");
    await glue.default({ module_or_path: files ? await files.promises.readFile(url) : url });
    return glue;
  };
  return () =>
    (loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    }));
}

/** @type {() => Promise<Pick<SearchModule, "BodySet" | "Finder" | "Neighbours" | "Output" | "Phase">>} */
let loadForSearches = lazyModule(
  () => import("../wasm/search.js"),
  new URL("../wasm/search_bg.wasm", import.meta.url),
);

/** @returns {ReturnType<typeof loadForSearches>} */
export function searchModule() {
  return loadForSearches();
}

/**
 * Makes later searches use another module, which has the search module's exports too.
 *
 * @param {typeof loadForSearches} load
 * @returns {void}
 */
export function replaceSearchModule(load) {
  loadForSearches = load;
}
