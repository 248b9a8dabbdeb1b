// A picture on the page: its canvas, which a worker draws on, and its camera's controls.

/** @import { Engine } from "./engine.js" */
/** @import { CameraMove } from "./messages.js" */

/** How far an arrow key drags, in CSS pixels. */
const KEY_DRAG = 24;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, CameraMove>} */
const KEYS = {
  "+": { kind: "zoom", notches: 2 },
  "=": { kind: "zoom", notches: 2 },
  "-": { kind: "zoom", notches: -2 },
  Home: { kind: "home" },
};
/** The factor by which one notch zooms. */
const NOTCH = 1.12;

/** @returns {number} A canvas's pixels to a CSS pixel. More than 2 cost time and show nothing new. */
function density() {
  return Math.min(devicePixelRatio, 2);
}

export class Viewport {
  #frame;
  #engine;
  /** @type {Map<number, PointerEvent>} The last event of each pointer that is down. */
  #pointers = new Map();

  /**
   * @param {HTMLElement} frame The element that holds the canvas.
   * @param {Engine} engine
   */
  constructor(frame, engine) {
    this.#frame = frame;
    this.#engine = engine;
    new ResizeObserver(() => this.#sendSize()).observe(frame);
    frame.onpointerdown = (event) => {
      frame.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    };
    frame.onpointermove = (event) => this.#move(event);
    frame.onpointerup = frame.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    frame.oncontextmenu = (event) => event.preventDefault();
    frame.ondblclick = () => engine.send({ kind: "home" });
    frame.onkeydown = (event) => this.#press(event);
    frame.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
  }

  /**
   * Starts the engine with a new canvas, since one can be handed to a worker only once.
   *
   * @returns {void}
   */
  start() {
    const canvas = document.createElement("canvas");
    this.#frame.replaceChildren(canvas);
    this.#engine.start();
    this.#engine.send({ kind: "canvas", canvas: canvas.transferControlToOffscreen() });
    this.#sendSize();
  }

  /** @returns {void} */
  #sendSize() {
    const width = Math.round(this.#frame.clientWidth * density());
    const height = Math.round(this.#frame.clientHeight * density());
    this.#engine.send({ kind: "size", width, height });
  }

  /**
   * @param {boolean} pans
   * @param {number} right
   * @param {number} down
   * @returns {void}
   */
  #drag(pans, right, down) {
    this.#engine.send({
      kind: pans ? "pan" : "orbit",
      right: right * density(),
      down: down * density(),
    });
  }

  /**
   * @param {PointerEvent} event
   * @returns {void}
   */
  #move(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) {
      return;
    }
    this.#pointers.set(event.pointerId, event);
    const right = event.clientX - last.clientX;
    const down = event.clientY - last.clientY;
    const other = [...this.#pointers.values()].find((each) => each !== event);
    if (!other) {
      this.#drag(event.shiftKey || event.buttons > 1, right, down);
      return;
    }
    // The point between two fingers moves half as far as one of them.
    this.#drag(true, right / 2, down / 2);
    const [before, after] = [last, event].map((at) =>
      Math.hypot(at.clientX - other.clientX, at.clientY - other.clientY),
    );
    this.#engine.send({ kind: "zoom", notches: Math.log(after / before) / Math.log(NOTCH) });
  }

  /**
   * @param {WheelEvent} event
   * @returns {void}
   */
  #scroll(event) {
    event.preventDefault();
    const perNotch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3;
    this.#engine.send({ kind: "zoom", notches: -event.deltaY / perNotch });
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {void}
   */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    if (event.key in ARROWS) {
      const [right, down] = ARROWS[event.key];
      this.#drag(event.shiftKey, KEY_DRAG * right, KEY_DRAG * down);
      event.preventDefault();
    } else if (event.key in KEYS) {
      this.#engine.send(KEYS[event.key]);
      event.preventDefault();
    }
  }
}
