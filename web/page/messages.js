// The types of what the page and its workers tell each other. All of the engine's work is done in
// workers, so that the page answers however long that takes.

/** @typedef {import("./package/lib/types.js").Report} Report */

/**
 * @typedef {{ kind: "orbit" | "pan", right: number, down: number } | { kind: "zoom", notches: number }
 *   | { kind: "home" }} CameraMove Distances are in the canvas's pixels.
 */

/**
 * @typedef {CameraMove
 *   | { kind: "canvas", canvas: OffscreenCanvas }
 *   | { kind: "size", width: number, height: number }
 *   | { kind: "colouring", name: string }
 *   | { kind: "running", isRunning: boolean }
 *   | { kind: "scene", text: string, onGpu: boolean }
 *   | { kind: "file", file: File, columns: string[], radius: number | undefined, margin: number }
 *   | { kind: "csv" }
 *   | { kind: "benchmark", scene: string, sizes: number[] }} Command
 */

/**
 * @typedef {object} Figures
 * @property {number} bodies
 * @property {string} solver
 * @property {string} backend
 * @property {number} steps
 * @property {number} time
 * @property {string | null} stopped Why the run has stopped by itself.
 */

/**
 * @typedef {object} Measurement
 * @property {number} bodies
 * @property {number} pairs
 * @property {string} hash
 * @property {Report} cpu
 * @property {Report | null} gpu
 * @property {boolean | null} areEqual Whether the two sorted lists are.
 * @property {string | null} failure Why the GPU gave no list.
 */

/**
 * A "failed" ends the command that caused it. After a "crashed", the worker is of no further use.
 *
 * @typedef {{ kind: "notice" | "failed" | "crashed", text: string }
 *   | { kind: "picture", isShown: boolean }
 *   | { kind: "figures", figures: Figures }
 *   | { kind: "pairs", name: string, bodies: number, pairs: number, hash: string }
 *   | { kind: "csv", name: string, csv: Blob }
 *   | { kind: "measured", row: Measurement }
 *   | { kind: "finished" }} Reply
 */

export {};
