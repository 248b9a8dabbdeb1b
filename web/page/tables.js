// The benchmark's results as tables, for the page and for the report.

import { count, element } from "./dom.js";

/** @import { Measurement } from "./messages.js" */

/** @typedef {{ title: string, cells: string[][] }} Table The first row and column are headings. */

const NONE = "-";

/**
 * @param {number | undefined} seconds
 * @returns {string}
 */
function milliseconds(seconds) {
  return seconds === undefined ? NONE : (1e3 * Math.max(seconds, 0)).toFixed(1);
}

/**
 * @param {Measurement[]} rows
 * @returns {Table[]} The totals, and then the stages of each back end that ran. A column is a size.
 */
export function tabulate(rows) {
  /** @type {(name: string, cell: (row: Measurement) => string) => string[]} */
  const line = (name, cell) => [name, ...rows.map(cell)];
  const sizes = line("Bodies", (row) => count(row.bodies));
  const totals = [
    sizes,
    line("Pairs", (row) => count(row.pairs)),
    line("CPU, ms", (row) => milliseconds(row.cpu.seconds)),
    line("GPU, ms", (row) => milliseconds(row.gpu?.seconds)),
    line("CPU ÷ GPU", (row) =>
      row.gpu ? (row.cpu.seconds / row.gpu.seconds).toPrecision(3) : NONE,
    ),
    line("Lists", (row) => (row.areEqual === null ? NONE : row.areEqual ? "equal" : "DIFFER")),
  ];
  const tables = [{ title: "Whole searches", cells: totals }];
  for (const backend of /** @type {const} */ (["cpu", "gpu"])) {
    const names = new Set(
      rows.flatMap((row) => row[backend]?.stages ?? []).map((stage) => stage.name),
    );
    const stages = [...names].map((name) =>
      line(name, (row) =>
        milliseconds(row[backend]?.stages.find((stage) => stage.name === name)?.seconds),
      ),
    );
    if (stages.length) {
      tables.push({ title: `${backend.toUpperCase()} stages, ms`, cells: [sizes, ...stages] });
    }
  }
  return tables;
}

/**
 * @param {Table} table
 * @returns {HTMLElement} It scrolls sideways on a narrow screen.
 */
export function asHtml({ title, cells }) {
  const rows = cells.map((row, y) =>
    element("tr", ...row.map((text, x) => element(x && y ? "td" : "th", text))),
  );
  const holder = element("div", element("table", element("caption", title), ...rows));
  holder.className = "table";
  return holder;
}

/**
 * @param {Table} table
 * @returns {string}
 */
export function asText({ title, cells }) {
  const rows = cells.map(
    ([name, ...values]) => name.padEnd(16) + values.map((value) => value.padStart(12)).join(""),
  );
  return [title, ...rows].join("\n");
}
