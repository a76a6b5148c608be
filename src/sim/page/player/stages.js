// What shows a frame: points in space, or a lattice of spins.

/**
 * @typedef {object} Points Places are on a grid around `middle`; one whose x is 0 lies outside it.
 * @property {Packed[]} fields x, y, z and the speed from 0 to 63.
 * @property {number} middle @property {number[]} halfSides @property {number} up
 * @property {number} fastest @property {number} share @property {boolean} isSlab @property {boolean} hasTrails
 * @property {number[][]} lines Their ends, two by two.
 */
/** @typedef {{width: number, height: number, bits: Packed}} Spins Sixteen to a value, from the lowest bit. */

/** @param {number[]} sizes @param {number} each */
function startsOf(sizes, each) {
  const starts = [0];
  for (const size of sizes) starts.push(starts[starts.length - 1] + size / each);
  return starts;
}

class PointStage {
  /** @param {HTMLElement} surface @param {Points} points @param {number[]} sizes @param {Uint8Array} bytes */
  constructor(surface, points, sizes, bytes) {
    this.points = points;
    this.starts = startsOf(sizes, 4);
    const [x, y, z, speeds] = points.fields.map((field) => allWholes(bytes, field));
    this.axes = [x, y, z];
    this.speeds = speeds;
    this.frame = 0;
    const [a, b, c] = points.halfSides;
    const isFromAbove = points.isSlab || c < 0.01 * Math.max(a, b);
    /** The axes that point right, away and up before any turn. */
    this.order = isFromAbove || points.up === 1 ? [0, 2, 1] : [0, 1, 2];
    this.home = isFromAbove ? { yaw: 0, pitch: 0 } : { yaw: 0.5, pitch: 0.3 };
    this.angles = { ...this.home };
    const corners = [-a, a].flatMap((u) => [-b, b].flatMap((v) => [-c, c].map((w) => [u, v, w])));
    const project = this.projection(0);
    this.plot = new Plot(surface, Float32Array.from(corners.flatMap(project)), (pen) => this.paintLines(pen));
  }

  /** @param {number} middle @returns {(place: number[]) => Pixel} */
  projection(middle) {
    const { yaw, pitch } = this.angles;
    const [cos, sin, level, tilt] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
    const [right, away, up] = this.order;
    // With y up, z points at the viewer.
    const depth = up === 1 ? -1 : 1;
    return (place) => {
      const [u, v] = [place[right] - middle, depth * (place[away] - middle)];
      return [cos * u - sin * v, level * (place[up] - middle) + tilt * (sin * u + cos * v)];
    };
  }

  /** @param {number} index */
  placeOf(index) {
    return [this.axes[0][index], this.axes[1][index], this.axes[2][index]];
  }

  show(frame = this.frame) {
    this.frame = frame;
    const [project, ramp] = [this.projection(this.points.middle), rampColours()];
    /** @type {number[][]} */
    const [xy, colours] = [[], []];
    for (let i = this.starts[frame]; i < this.starts[frame + 1]; i++) {
      if (this.axes[0][i] === 0) continue;
      xy.push(...project(this.placeOf(i)));
      colours.push(ramp[this.speeds[i]]);
    }
    Object.assign(this.plot, { xy: Float32Array.from(xy), count: colours.length });
    this.plot.paint(Uint32Array.from(colours), null);
  }

  /** @param {number} dx @param {number} dy */
  turnBy(dx, dy) {
    this.angles = { yaw: this.angles.yaw + dx / 150, pitch: clamp(this.angles.pitch + dy / 150, -1.57, 1.57) };
    this.show();
  }

  fit() {
    this.angles = { ...this.home };
    this.plot.camera.fit();
    this.show();
  }

  /** @param {CanvasRenderingContext2D} pen */
  paintLines(pen) {
    const { scale, left, top } = this.plot.camera.view;
    const project = this.projection(this.points.middle);
    const trace = (/** @type {number[]} */ place, /** @type {boolean} */ starts) => {
      const [x, y] = project(place);
      pen[starts ? "moveTo" : "lineTo"](left + x * scale, top - y * scale);
    };
    Object.assign(pen, { strokeStyle: cssColour(themeColour("other"), 0.7), lineWidth: 1 });
    pen.beginPath();
    this.points.lines.forEach((end, i) => trace(end, i % 2 === 0));
    for (let body = 0; this.points.hasTrails && body < this.starts[1]; body++) {
      for (let frame = 0; frame <= this.frame; frame++) trace(this.placeOf(this.starts[frame] + body), frame === 0);
    }
    pen.stroke();
  }

  get hint() {
    const { share, isSlab, fastest } = this.points;
    const sample = share < 1 ? `This shows ${isSlab ? "a slab with" : "a sample of"} ${percent(share)} of the particles. ` : "";
    return `${sample}Colour is speed, from 0 to ${roughNumber(fastest, fastest)}. Drag to turn, and scroll to zoom.`;
  }
}

class SpinStage {
  /** @param {HTMLElement} surface @param {Spins} spins @param {number} all @param {Uint8Array} bytes */
  constructor(surface, spins, all, bytes) {
    this.spins = spins;
    this.bits = allWholes(bytes, spins.bits);
    this.picture = newCanvas(spins.width, spins.height);
    this.frame = 0;
    this.plot = new Plot(surface, Float32Array.of(0, 0, spins.width, spins.height), (pen) => {
      const { scale, left, top } = this.plot.camera.view;
      pen.imageSmoothingEnabled = scale < 1;
      pen.drawImage(this.picture, left, top - spins.height * scale, spins.width * scale, spins.height * scale);
    });
    const corner = all > spins.width * spins.height ? `This shows a corner of ${spins.width} x ${spins.height}. ` : "";
    this.hint = `${corner}Spins that point up are blue.`;
  }

  show(frame = this.frame) {
    this.frame = frame;
    const { width, height } = this.spins;
    const [image, pitch] = [new ImageData(width, height), Math.ceil(width / 16)];
    const [pixels, colours] = [new DataView(image.data.buffer), [themeColour("faded"), themeColour("accent")]];
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const bit = (this.bits[(frame * height + row) * pitch + (column >> 4)] >> (column & 15)) & 1;
        pixels.setUint32(4 * (row * width + column), colours[bit] * 256 + 255);
      }
    }
    penOf(this.picture).putImageData(image, 0, 0);
    this.plot.redraw();
  }

  fit() {
    this.plot.camera.fit();
  }
}
