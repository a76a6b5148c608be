// Mouse, touch and keys on a plot: they move its camera, point, tap or draw a lasso.

/** @typedef {[number, number]} Pixel */
/**
 * @typedef {object} GestureListener
 * @property {(at: Pixel | null) => void} onPoint
 * @property {(at: Pixel) => void} onTap
 * @property {() => void} onEnter
 * @property {(outline: Pixel[], done: boolean) => void} onLasso
 */

class Gestures {
  /** @param {HTMLElement} surface @param {Camera} camera @param {GestureListener} listener */
  constructor(surface, camera, listener) {
    this.surface = surface;
    this.camera = camera;
    this.listener = listener;
    /** Whether a plain drag draws a lasso, as one with Shift always does. */
    this.lassoes = false;
    /** @type {Map<number, Pixel>} */
    this.fingers = new Map();
    /** @type {Pixel[] | null} */
    this.outline = null;
    this.travelled = 0;
    surface.addEventListener("pointerdown", (event) => this.press(event));
    surface.addEventListener("pointermove", (event) => this.move(event));
    surface.addEventListener("pointerup", (event) => this.release(event));
    surface.addEventListener("pointercancel", (event) => this.release(event));
    surface.addEventListener("pointerleave", () => listener.onPoint(null));
    surface.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    surface.addEventListener("keydown", (event) => this.key(event));
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    this.surface.setPointerCapture(event.pointerId);
    this.fingers.set(event.pointerId, [event.offsetX, event.offsetY]);
    const alone = this.fingers.size === 1;
    this.travelled = alone ? 0 : Infinity;
    if (this.outline) this.listener.onLasso([], false);
    this.outline = alone && (this.lassoes || event.shiftKey) ? [[event.offsetX, event.offsetY]] : null;
  }

  /** @param {PointerEvent} event */
  move(event) {
    /** @type {Pixel} */
    const at = [event.offsetX, event.offsetY];
    const from = this.fingers.get(event.pointerId);
    this.listener.onPoint(from || event.pointerType === "touch" ? null : at);
    if (!from) return;
    this.fingers.set(event.pointerId, at);
    this.travelled += Math.hypot(at[0] - from[0], at[1] - from[1]);
    if (this.outline) {
      this.outline.push(at);
      return this.listener.onLasso(this.outline, false);
    }
    const other = [...this.fingers.values()].find((finger) => finger !== at);
    if (other) {
      const reach = (/** @type {Pixel} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      this.camera.zoomBy(reach(at) / reach(from), (from[0] + other[0]) / 2, (from[1] + other[1]) / 2);
    }
    this.camera.moveBy((at[0] - from[0]) / this.fingers.size, (at[1] - from[1]) / this.fingers.size);
    this.camera.arrive();
  }

  /** @param {PointerEvent} event */
  release(event) {
    if (!this.fingers.delete(event.pointerId)) return;
    const finished = event.type === "pointerup";
    const tapped = this.travelled < 6;
    if (this.outline) this.listener.onLasso(finished && !tapped ? this.outline : [], finished && !tapped);
    this.outline = null;
    if (finished && tapped) this.listener.onTap([event.offsetX, event.offsetY]);
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad arrives as small steps with Ctrl held.
    this.camera.zoomBy(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), event.offsetX, event.offsetY);
    this.listener.onPoint(null);
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const { camera } = this;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => camera.moveBy(60, 0),
      ArrowRight: () => camera.moveBy(-60, 0),
      ArrowUp: () => camera.moveBy(0, 60),
      ArrowDown: () => camera.moveBy(0, -60),
      Enter: () => this.listener.onEnter(),
    };
    if (!actions[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]?.();
  }
}
