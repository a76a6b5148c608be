// Which part of a plane shows in a frame, and the glide from one part to another.

/** @typedef {{left: number, right: number, bottom: number, top: number}} Bounds */
/** @typedef {{scale: number, left: number, top: number}} View A point shows at (left + x scale, top - y scale). */

/** @param {Float32Array} xy @param {ArrayLike<number> | null} points Null for all. @returns {Bounds} */
function boundsOf(xy, points) {
  let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
  for (let i = 0; i < (points?.length ?? xy.length / 2); i++) {
    const at = 2 * (points ? points[i] : i);
    left = Math.min(left, xy[at]);
    right = Math.max(right, xy[at]);
    bottom = Math.min(bottom, xy[at + 1]);
    top = Math.max(top, xy[at + 1]);
  }
  return { left, right, bottom, top };
}

class Camera {
  static MOST_ZOOM = 400;

  /** @param {Bounds} whole @param {() => void} onMove */
  constructor(whole, onMove) {
    this.whole = whole;
    this.onMove = onMove;
    this.width = 1;
    this.height = 1;
    /** (x, y) is the frame's middle times the zoom: a straight glide in these keeps the pointed place still. */
    this.goal = this.poseFor(whole, 1);
    this.pose = { ...this.goal };
  }

  /**
   * The scale at which the bounds fill the frame.
   * @param {Bounds} bounds
   */
  scaleFor({ left, right, bottom, top }) {
    const scale = Math.min(
      Math.max(this.width - 64, 1) / (right - left),
      Math.max(this.height - 64, 1) / (top - bottom),
    );
    return Number.isFinite(scale) ? scale : 1;
  }

  /** @param {Bounds} bounds @param {number} zoom */
  poseFor({ left, right, bottom, top }, zoom) {
    return { zoom, x: (zoom * (left + right)) / 2, y: (zoom * (bottom + top)) / 2 };
  }

  /** @returns {View} */
  get view() {
    const unit = this.scaleFor(this.whole);
    return {
      scale: unit * this.pose.zoom,
      left: this.width / 2 - unit * this.pose.x,
      top: this.height / 2 + unit * this.pose.y,
    };
  }

  fit(bounds = this.whole) {
    const zoom = bounds === this.whole ? 1 : clamp((0.85 * this.scaleFor(bounds)) / this.scaleFor(this.whole), 1, 30);
    this.goal = this.poseFor(bounds, zoom);
    this.onMove();
  }

  /**
   * In pixels.
   * @param {number} dx @param {number} dy
   */
  moveBy(dx, dy) {
    const unit = this.scaleFor(this.whole);
    this.goal.x -= dx / unit;
    this.goal.y += dy / unit;
    this.onMove();
  }

  /**
   * Keeps the place at pixel (x, y) still.
   * @param {number} wanted
   */
  zoomBy(wanted, x = this.width / 2, y = this.height / 2) {
    const { goal } = this;
    const factor = clamp(goal.zoom * wanted, 0.5, Camera.MOST_ZOOM) / goal.zoom;
    this.goal = { zoom: goal.zoom * factor, x: goal.x * factor, y: goal.y * factor };
    this.moveBy((x - this.width / 2) * (1 - factor), (y - this.height / 2) * (1 - factor));
  }

  arrive() {
    this.pose = { ...this.goal };
  }

  /**
   * Returns whether there is further to go.
   * @param {number} milliseconds
   */
  glide(milliseconds) {
    const { pose, goal } = this;
    const share = matchMedia("(prefers-reduced-motion)").matches ? 1 : 1 - Math.exp(-milliseconds / 60);
    for (const key of /** @type {const} */ (["zoom", "x", "y"])) pose[key] += share * (goal[key] - pose[key]);
    const pixelsLeft = Math.hypot(goal.x - pose.x, goal.y - pose.y) * this.scaleFor(this.whole);
    if (pixelsLeft > 0.5 || Math.abs(goal.zoom / pose.zoom - 1) > 1e-3) return true;
    this.arrive();
    return false;
  }
}
