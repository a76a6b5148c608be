// A scatter plot that zooms: dots in WebGL, under a canvas for whatever else its owner paints.

class Plot {
  /**
   * @param {HTMLElement} frame @param {Float32Array} xy @param {(pen: CanvasRenderingContext2D) => void} paintOverlay
   */
  constructor(frame, xy, paintOverlay) {
    this.frame = frame;
    this.xy = xy;
    this.count = xy.length / 2;
    this.paintOverlay = paintOverlay;
    this.colours = new Uint32Array(this.count);
    /** @type {Uint8Array | null} */
    this.lit = null;
    /** Whether the dots that are not lit keep their colours and shrink, rather than fade. */
    this.coloursUnlit = false;
    this.camera = new Camera(boundsOf(xy, null), () => this.redraw());
    this.canvas = newCanvas(1, 1);
    this.overlay = newCanvas(1, 1);
    frame.prepend(this.canvas, this.overlay);
    this.density = 1;
    /** The share of the dots on the canvas, and how many a frame adds: as many as keep it smooth. */
    this.drawn = 0;
    this.batch = 100_000;
    this.lastBatch = 0;
    this.lastFrame = 0;
    this.scheduled = false;
    this.overlayIsStale = true;
    this.dots = this.startDots();
    this.resize(devicePixelRatio);
    new ResizeObserver(() => this.resize(devicePixelRatio)).observe(frame);
  }

  startDots() {
    const gl = this.canvas.getContext("webgl", { antialias: false, depth: false, preserveDrawingBuffer: true });
    if (!gl) {
      this.frame.append(
        element(
          "p.notice",
          "The dots need WebGL, which this browser lacks or has turned off. The rest of the page works.",
        ),
      );
      return null;
    }
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.dots = new Dots(gl);
      this.paint(this.colours, this.lit);
    });
    return new Dots(gl);
  }

  /** @param {number} density */
  resize(density) {
    const [width, height] = [Math.max(this.frame.clientWidth, 1), Math.max(this.frame.clientHeight, 1)];
    Object.assign(this.camera, { width, height });
    this.density = density;
    for (const canvas of [this.canvas, this.overlay])
      Object.assign(canvas, { width: Math.ceil(width * density), height: Math.ceil(height * density) });
    this.redraw();
  }

  /** @param {Uint32Array} colours @param {Uint8Array | null} lit */
  paint(colours, lit) {
    this.colours = colours;
    this.lit = lit;
    this.dots?.load(this.xy, colours, lit, this.coloursUnlit);
    this.redraw();
  }

  redraw() {
    this.drawn = 0;
    this.redrawOverlay();
  }

  redrawOverlay() {
    this.overlayIsStale = true;
    if (this.scheduled) return;
    this.scheduled = true;
    this.frame.setAttribute("aria-busy", "true");
    this.lastFrame = performance.now();
    requestAnimationFrame(() => this.nextFrame());
  }

  nextFrame() {
    const elapsed = performance.now() - this.lastFrame;
    this.lastFrame += elapsed;
    if (this.lastBatch >= this.batch) this.batch = clamp(this.batch * clamp(30 / elapsed, 0.7, 2), 70_000, 1e8);
    const gliding = this.camera.glide(elapsed);
    this.drawUpTo(Math.min(this.drawn + this.batch / this.count, 1));
    if (gliding) this.redraw();
    this.scheduled = this.drawn < 1;
    if (this.scheduled) requestAnimationFrame(() => this.nextFrame());
    else this.frame.setAttribute("aria-busy", "false");
  }

  /** @param {number} share */
  drawUpTo(share) {
    this.lastBatch = Math.ceil((share - this.drawn) * this.count) + 1;
    if (share > this.drawn) this.dots?.draw(this.camera, this.density, this.drawn, share);
    this.drawn = share;
    if (!this.overlayIsStale) return;
    this.overlayIsStale = false;
    const pen = penOf(this.overlay);
    pen.setTransform(this.density, 0, 0, this.density, 0, 0);
    pen.clearRect(0, 0, this.camera.width + 1, this.camera.height + 1);
    this.paintOverlay(pen);
  }

  /**
   * Paints all that shows onto another canvas.
   * @param {CanvasRenderingContext2D} pen @param {number} density
   */
  copyTo(pen, density) {
    this.resize(density);
    this.drawUpTo(1);
    for (const canvas of [this.canvas, this.overlay])
      pen.drawImage(canvas, 0, 0, this.camera.width, this.camera.height);
    this.resize(devicePixelRatio);
  }

  /** @param {number} point @returns {Pixel} */
  pixelOf(point) {
    const { scale, left, top } = this.camera.view;
    return [left + this.xy[2 * point] * scale, top - this.xy[2 * point + 1] * scale];
  }

  /** @param {Box} box @param {(point: number, x: number, y: number) => void} visit */
  forEachIn(box, visit) {
    const { xy, count } = this;
    const { scale, left, top } = this.camera.view;
    const [right, bottom] = [box.left + box.width, box.top + box.height];
    for (let point = 0; point < count; point++) {
      const x = left + xy[2 * point] * scale;
      const y = top - xy[2 * point + 1] * scale;
      if (x >= box.left && x <= right && y >= box.top && y <= bottom) visit(point, x, y);
    }
  }

  /**
   * The nearest point within reach, or -1. Faded ones count as further off.
   * @param {Pixel} pixel @param {number} reach
   */
  pointAt([x, y], reach) {
    let [nearest, least] = [-1, Infinity];
    this.forEachIn({ left: x - reach, top: y - reach, width: 2 * reach, height: 2 * reach }, (point, u, v) => {
      const distance = Math.hypot(u - x, v - y) + (this.lit?.[point] === 0 ? 4 : 0);
      if (distance < least) [nearest, least] = [point, distance];
    });
    return nearest;
  }

  /**
   * The outline is filled on a spare canvas, so its length does not multiply the cost.
   * @param {Pixel[]} outline
   */
  pointsInside(outline) {
    const { width, height } = this.camera;
    const pen = penOf(newCanvas(width, height));
    for (const [x, y] of outline) pen.lineTo(x, y);
    pen.fill();
    const pixels = pen.getImageData(0, 0, width, height).data;
    /** @type {number[]} */
    const inside = [];
    this.forEachIn({ left: 0, top: 0, width: width - 0.01, height: height - 0.01 }, (point, x, y) => {
      if (pixels[4 * (Math.floor(y) * width + Math.floor(x)) + 3] > 127) inside.push(point);
    });
    return Uint32Array.from(inside);
  }
}
