// Plots the benchmark's times against the number of bodies, on logarithmic axes.

import { count } from "./dom.js";

/** @import { Measurement } from "./messages.js" */

const WIDTH = 400;
const HEIGHT = 280;
const [LEFT, RIGHT, TOP, BOTTOM] = [48, WIDTH - 44, 28, HEIGHT - 42];
/** A browser's clock may count nothing shorter, and zero has no place on the axis. */
const LEAST_MILLISECONDS = 0.1;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 * @returns {SVGElement}
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/**
 * An axis of whole decades, which holds the values.
 *
 * @param {number[]} values
 * @param {number} start
 * @param {number} end
 * @returns {{ ticks: number[], place: (value: number) => number }}
 */
function axis(values, start, end) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const decades = Math.max(1, Math.ceil(Math.log10(Math.max(...values))) - low);
  return {
    ticks: Array.from({ length: decades + 1 }, (_, decade) => Number(`1e${low + decade}`)),
    place: (value) => start + ((end - start) * (Math.log10(value) - low)) / decades,
  };
}

/**
 * @param {Measurement[]} rows At least one.
 * @returns {SVGElement}
 */
export function plot(rows) {
  const series = /** @type {const} */ (["cpu", "gpu"]).map((name) => ({
    name,
    points: rows.flatMap(({ bodies, [name]: report }) =>
      report ? [{ bodies, time: Math.max(1e3 * report.seconds, LEAST_MILLISECONDS) }] : [],
    ),
  }));
  const all = series.flatMap(({ points }) => points);
  const x = axis(
    all.map(({ bodies }) => bodies),
    LEFT,
    RIGHT,
  );
  const y = axis(
    all.map(({ time }) => time),
    BOTTOM,
    TOP,
  );
  const picture = shape(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "The table's times against the number of bodies",
    },
    shape("text", { x: 0, y: 12 }, "Milliseconds a search"),
    shape("text", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 6, "text-anchor": "middle" }, "Bodies"),
  );
  for (const tick of x.ticks) {
    const at = x.place(tick);
    picture.append(
      shape("line", { class: "grid", x1: at, x2: at, y1: TOP, y2: BOTTOM }),
      shape("text", { x: at, y: BOTTOM + 17, "text-anchor": "middle" }, count(tick)),
    );
  }
  for (const tick of y.ticks) {
    const at = y.place(tick);
    picture.append(
      shape("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: at, y2: at }),
      shape("text", { x: LEFT - 6, y: at + 4, "text-anchor": "end" }, tick.toLocaleString("en")),
    );
  }
  series.forEach(({ name, points }, number) => {
    const places = points.map(({ bodies, time }) => [x.place(bodies), y.place(time)]);
    if (places.length) {
      const line = shape("polyline", { points: places.join(" ") });
      const dots = places.map(([cx, cy]) => shape("circle", { cx, cy, r: 3.5 }));
      const key = shape("text", { x: RIGHT - 100 + 56 * number, y: 12 }, `● ${name.toUpperCase()}`);
      picture.append(shape("g", { class: name }, line, ...dots, key));
    }
  });
  return picture;
}
