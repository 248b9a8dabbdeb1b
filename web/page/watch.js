// The view "Watch": a preset, running.

import { byId, count, showFigures } from "./dom.js";
import { Engine } from "./engine.js";
import { Viewport } from "./viewport.js";

/** @import { Adapter } from "./adapter.js" */
/** @import { Figures, Reply } from "./messages.js" */

/**
 * @param {Adapter | null} adapter
 * @returns {(isShown: boolean) => void} To be called when the view is entered or left. A run that is
 *   out of sight is held, so that it takes no time from a benchmark.
 */
export function setUpWatch(adapter) {
  const form = byId("watch-form", HTMLFormElement);
  const preset = byId("preset", HTMLSelectElement);
  const bodies = byId("bodies", HTMLInputElement);
  const backend = byId("backend", HTMLSelectElement);
  const colouring = byId("watch-colouring", HTMLSelectElement);
  const pause = byId("pause", HTMLButtonElement);
  const notice = byId("watch-notice", HTMLElement);
  const list = byId("watch-figures", HTMLElement);
  const frame = byId("watch-picture", HTMLElement);
  const engine = new Engine(listen);
  const viewport = new Viewport(frame, engine);
  let isPaused = matchMedia("(prefers-reduced-motion)").matches;
  let isShown = false;

  /** @param {Reply} reply */
  function listen(reply) {
    if (reply.kind === "figures") {
      show(reply.figures);
    } else if (reply.kind === "picture") {
      frame.hidden = !reply.isShown;
    } else if ("text" in reply) {
      notice.textContent = reply.text;
      if (reply.kind !== "notice") {
        list.replaceChildren();
      }
    }
  }

  /** @param {Figures} figures */
  function show(figures) {
    showFigures(list, {
      Bodies: count(figures.bodies),
      Solver: figures.solver,
      "Stepped on": figures.backend.toUpperCase(),
      Steps: count(figures.steps),
      Time: figures.time.toFixed(2),
    });
    if (figures.stopped && notice.textContent !== figures.stopped) {
      notice.textContent = figures.stopped;
    }
  }

  function sendRunning() {
    pause.textContent = isPaused ? "Resume" : "Pause";
    engine.send({ kind: "running", isRunning: isShown && !isPaused });
  }

  // Each run gets a new worker, since the last may be deep in a long step.
  function start() {
    notice.textContent = "";
    showFigures(list, { Status: "starting…" });
    viewport.start();
    engine.send({ kind: "colouring", name: colouring.value });
    sendRunning();
    const text = `preset = "${preset.value}"\nbodies = [{ count = ${bodies.valueAsNumber} }]\n`;
    engine.send({ kind: "scene", text, onGpu: backend.value === "gpu" });
  }

  function fitControlsToPreset() {
    const { dataset } = preset.selectedOptions[0];
    const isSoft = "soft" in dataset;
    bodies.value = dataset.bodies ?? "";
    // In a browser, only soft grains can be stepped on the GPU.
    backend.disabled = !adapter || !isSoft;
    backend.value = backend.disabled || adapter?.isSoftware ? "cpu" : "gpu";
    colouring.disabled = !adapter;
    colouring.value = dataset.colouring ?? "speed";
    for (const option of colouring.options) {
      option.disabled = option.value === "forces" && !isSoft;
    }
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    start();
  };
  preset.onchange = () => {
    fitControlsToPreset();
    start();
  };
  bodies.onchange = backend.onchange = () => form.requestSubmit();
  colouring.onchange = () => engine.send({ kind: "colouring", name: colouring.value });
  pause.onclick = () => {
    isPaused = !isPaused;
    sendRunning();
  };
  frame.hidden = !adapter;
  fitControlsToPreset();

  return (shown) => {
    isShown = shown;
    if (isShown && !engine.isStarted) {
      form.requestSubmit();
    }
    sendRunning();
  };
}
