// Dots in WebGL. A picture can be built up over several frames, each adding an even sample of the dots.

const DOT_VERTEX_SHADER = `
  attribute vec2 place;
  attribute vec4 paint;
  uniform vec4 transform;
  uniform mediump float radius;
  varying mediump vec4 colour;
  void main() {
    gl_Position = vec4(place * transform.xy + transform.zw, 0.0, 1.0);
    gl_PointSize = 2.0 * radius + 1.0;
    colour = paint;
  }`;

const DOT_FRAGMENT_SHADER = `
  precision mediump float;
  uniform float radius, opacity;
  varying vec4 colour;
  void main() {
    float away = length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0);
    gl_FragColor = vec4(colour.bgr, 1.0) * opacity * clamp(radius + 0.5 - away, 0.0, 1.0);
  }`;

/**
 * A step that visits each of `count` places once, and spreads any run of visits evenly.
 * @param {number} count
 */
function scatteringStep(count) {
  /** @type {(a: number, b: number) => number} */
  const divisor = (a, b) => (b === 0 ? a : divisor(b, a % b));
  let step = Math.ceil(0.618034 * count);
  while (divisor(step, count) !== 1) step++;
  return step;
}

class Dots {
  /** @param {WebGLRenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.count = 0;
    this.litCount = 0;
    this.unlitScale = 1;
    this.program = /** @type {WebGLProgram} */ (gl.createProgram());
    this.addShader(gl.VERTEX_SHADER, DOT_VERTEX_SHADER);
    this.addShader(gl.FRAGMENT_SHADER, DOT_FRAGMENT_SHADER);
    gl.bindAttribLocation(this.program, 0, "place");
    gl.bindAttribLocation(this.program, 1, "paint");
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 12, 0);
    gl.vertexAttribPointer(1, 4, gl.UNSIGNED_BYTE, true, 12, 8);
    gl.enableVertexAttribArray(0);
    gl.enableVertexAttribArray(1);
    gl.enable(gl.BLEND);
    this.transform = gl.getUniformLocation(this.program, "transform");
    this.radius = gl.getUniformLocation(this.program, "radius");
    this.opacity = gl.getUniformLocation(this.program, "opacity");
  }

  /** @param {number} type @param {string} source */
  addShader(type, source) {
    const shader = /** @type {WebGLShader} */ (this.gl.createShader(type));
    this.gl.shaderSource(shader, source);
    this.gl.compileShader(shader);
    this.gl.attachShader(this.program, shader);
  }

  /**
   * @param {Float32Array} xy @param {Uint32Array} colours @param {Uint8Array | null} lit Null lights all.
   * @param {boolean} coloursUnlit
   */
  load(xy, colours, lit, coloursUnlit) {
    const count = colours.length;
    const places = new Float32Array(3 * count);
    const paints = new Uint32Array(places.buffer);
    const [step, fadedColour] = [scatteringStep(count), themeColour("faded")];
    let [front, back] = [0, count];
    for (let i = 0, dot = 0; i < count; i++, dot = (dot + step) % count) {
      const isLit = !lit || lit[dot];
      const at = 3 * (isLit ? front++ : --back);
      places[at] = xy[2 * dot];
      places[at + 1] = xy[2 * dot + 1];
      paints[at + 2] = isLit || coloursUnlit ? colours[dot] : fadedColour;
    }
    [this.count, this.litCount, this.unlitScale] = [count, front, coloursUnlit ? 0.55 : 1];
    this.gl.bufferData(this.gl.ARRAY_BUFFER, places, this.gl.STATIC_DRAW);
  }

  /**
   * Adds the dots between two shares of them all; from 0 it starts afresh.
   * @param {Camera} camera @param {number} density Device pixels to a CSS pixel. @param {number} from
   * @param {number} to
   */
  draw(camera, density, from, to) {
    const { gl, count, litCount } = this;
    const { view, width, height } = camera;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    if (from === 0) gl.clear(gl.COLOR_BUFFER_BIT);
    gl.uniform4f(
      this.transform,
      (2 * view.scale) / width,
      (2 * view.scale) / height,
      (2 * view.left) / width - 1,
      1 - (2 * view.top) / height,
    );
    gl.uniform1f(this.opacity, 0.88);
    const radius = Dots.radius(camera, count);
    /** @param {number} first @param {number} size @param {number} ownRadius */
    const drawShare = (first, size, ownRadius) => {
      gl.uniform1f(this.radius, density * ownRadius);
      gl.drawArrays(gl.POINTS, first + Math.floor(from * size), Math.floor(to * size) - Math.floor(from * size));
    };
    // Faded dots go under all that is there, so lit ones stay on top whichever frame drew them.
    gl.blendFunc(gl.ONE_MINUS_DST_ALPHA, gl.ONE);
    drawShare(litCount, count - litCount, this.unlitScale * radius);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    drawShare(0, litCount, Math.max(radius, 0.4 * Dots.radius(camera, 0.2 * litCount)));
  }

  /**
   * In CSS pixels.
   * @param {Camera} camera @param {number} count
   */
  static radius({ width, height, pose }, count) {
    return clamp(
      (0.17 * Math.min(width, height) * pose.zoom ** 0.75) / Math.sqrt(count),
      count > 200_000 || width < 500 ? 0.6 : 0.9,
      width < 500 ? 4 : 5,
    );
  }
}
