// Describes the adapter that WebGPU gives this page.

/**
 * @typedef {object} Adapter
 * @property {string} name
 * @property {boolean} isSoftware
 */

/** @returns {Promise<Adapter | null>} */
export async function findAdapter() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) {
    return null;
  }
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const name = [vendor, architecture, device, description].filter(Boolean).join(" ");
  return { name: name || "unnamed", isSoftware: isFallbackAdapter };
}

/**
 * @param {Adapter | null} adapter
 * @returns {string}
 */
export function describe(adapter) {
  if (adapter) {
    const caution = adapter.isSoftware ? ". It runs in software, so its times are not a GPU's" : "";
    return `WebGPU adapter: ${adapter.name}${caution}.`;
  }
  const reason = isSecureContext
    ? "This browser offers no WebGPU"
    : "WebGPU needs https or localhost";
  return `${reason}, so there are no pictures. Simulations and searches run on the CPU.`;
}
