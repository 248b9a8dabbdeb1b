// The view "Benchmark": the GPU grid against the CPU grid.

import { describe } from "./adapter.js";
import { byId, count } from "./dom.js";
import { Engine } from "./engine.js";
import { plot } from "./plot.js";
import { asHtml, asText, tabulate } from "./tables.js";

/** @import { Adapter } from "./adapter.js" */
/** @import { Measurement, Reply } from "./messages.js" */

const SIZES = [1e4, 3e4, 1e5, 3e5, 1e6, 3e6];

/**
 * @param {Adapter | null} adapter
 * @returns {void}
 */
export function setUpBenchmark(adapter) {
  const scene = byId("scene", HTMLSelectElement);
  const largest = byId("largest", HTMLSelectElement);
  const run = byId("run", HTMLButtonElement);
  const copy = byId("copy", HTMLButtonElement);
  const notice = byId("benchmark-notice", HTMLElement);
  const progress = byId("progress", HTMLElement);
  const results = byId("results", HTMLElement);
  const report = byId("report", HTMLTextAreaElement);
  const engine = new Engine(listen);
  /** @type {Measurement[]} */
  let rows = [];
  /** @type {number[]} */
  let sizes = [];

  /** @param {Reply} reply */
  function listen(reply) {
    if (reply.kind === "measured") {
      rows.push(reply.row);
      showResults();
      showProgress();
    } else if (reply.kind === "finished") {
      stop("Finished.");
    } else if ("text" in reply) {
      notice.textContent = reply.text;
      if (reply.kind !== "notice") {
        stop("Stopped.");
      }
    }
  }

  function showProgress() {
    const next = sizes[rows.length];
    progress.textContent = next ? `Timing ${count(next)} bodies…` : "";
  }

  function showResults() {
    const tables = tabulate(rows);
    byId("plot", HTMLElement).replaceChildren(plot(rows));
    byId("tables", HTMLElement).replaceChildren(...tables.map(asHtml));
    if (rows.some((row) => row.areEqual === false)) {
      notice.textContent = "The two lists differ. That is a bug: please send us the report.";
    }
    const heading = [
      `cellide in a browser, on the scene ${scene.value}`,
      describe(adapter),
      `Browser: ${navigator.userAgent}`,
      ...rows.flatMap((row) => (row.failure ? [`The GPU failed: ${row.failure}`] : [])),
    ];
    const hashes = rows.map((row) => `Hash of the pairs of ${row.bodies} bodies: ${row.hash}`);
    report.value = [heading.join("\n"), ...tables.map(asText), hashes.join("\n")].join("\n\n");
    results.hidden = copy.disabled = false;
  }

  /** @param {string} status */
  function stop(status) {
    engine.stop();
    progress.textContent = status;
    run.textContent = "Run";
    scene.disabled = largest.disabled = false;
  }

  byId("benchmark-form", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    if (engine.isStarted) {
      stop("Stopped.");
      return;
    }
    rows = [];
    sizes = SIZES.filter((size) => size <= Number(largest.value));
    notice.textContent = "";
    run.textContent = "Stop";
    results.hidden = copy.disabled = scene.disabled = largest.disabled = true;
    showProgress();
    engine.start();
    engine.send({ kind: "benchmark", scene: scene.value, sizes });
  };

  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(report.value);
      progress.textContent = "The report was copied.";
    } catch {
      report.select();
      progress.textContent = "The browser refused to copy. The report is selected below.";
    }
  };
}
