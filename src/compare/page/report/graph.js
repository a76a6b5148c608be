// A graph with two logarithmic axes, in SVG.

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

/** @param {number} value */
function threeDigits(value) {
  return fullNumber(Number(value.toPrecision(3)));
}

/** @param {number} bytes */
function binarySize(bytes) {
  const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, 4);
  return `${threeDigits(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

class LogAxis {
  /** @param {number[]} values @param {number} from @param {number} to @param {number} base Of the ticks. */
  constructor(values, from, to, base) {
    const logs = values.filter((value) => value > 0 && Number.isFinite(value)).map(Math.log);
    const [low, high] = [Math.min(...logs) - 0.25, Math.max(...logs) + 0.25];
    this.place = (/** @type {number} */ value) => from + (to - from) * clamp((Math.log(value) - low) / (high - low), 0, 1);
    const [first, last] = [Math.floor(low / Math.log(base)), Math.ceil(high / Math.log(base))];
    const stride = Math.ceil((last - first) / 7);
    const powers = Array.from({ length: Math.floor((last - first) / stride) + 1 }, (_, i) => base ** (first + i * stride));
    const factors = base === 10 && last - first <= 3 ? [1, 2, 5] : [1];
    this.ticks = powers.flatMap((power) => factors.map((k) => k * power)).filter((tick) => Math.log(tick) >= low && Math.log(tick) <= high);
  }
}

class Graph {
  /**
   * @param {Pixel[]} extent Points that must show. @param {[string, string]} titles Of the two axes.
   * @param {{width?: number, base?: number, spell?: (x: number) => string}} options The last two are of the x axis.
   */
  constructor(extent, [across, up], { width = 380, base = 10, spell = threeDigits }) {
    const height = Math.round(0.66 * width);
    this.x = new LogAxis(extent.map(([x]) => x), 54, width - 20, base);
    this.y = new LogAxis(extent.map(([, y]) => y), height - 36, 8, 10);
    this.room = new Room(width, height - 36);
    this.svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${up} by ${across}` });
    for (const tick of this.y.ticks) {
      const y = this.y.place(tick);
      this.svg.append(shape("path", { d: `M54 ${y}H${width - 20}`, stroke: "var(--line)" }), shape("text", { x: 50, y: y + 4, "text-anchor": "end" }, threeDigits(tick)));
    }
    const centred = { "text-anchor": "middle" };
    this.svg.append(
      ...this.x.ticks.map((tick) => shape("text", { x: this.x.place(tick), y: height - 21, ...centred }, spell(tick))),
      shape("text", { x: (width + 34) / 2, y: height - 4, ...centred }, across),
      shape("text", { transform: `translate(10 ${(height - 28) / 2}) rotate(-90)`, ...centred }, up),
    );
  }

  /** @param {Pixel[]} points @param {string} stroke @param {string} title */
  line(points, stroke, title, dashes = "none") {
    const d = `M${points.map(([x, y]) => `${this.x.place(x)} ${this.y.place(y)}`).join("L")}`;
    this.svg.append(shape("path", { d, stroke, fill: "none", "stroke-width": 1.8, "stroke-dasharray": dashes }, shape("title", {}, title)));
  }

  /** @param {Pixel} point @param {string} stroke @param {string} title */
  dot([x, y], stroke, title, r = 2, isHollow = false) {
    const [cx, cy] = [this.x.place(x), this.y.place(y)];
    this.svg.append(shape("circle", { cx, cy, r, stroke, fill: isHollow ? "var(--paper)" : stroke, "stroke-width": 1.5 }, shape("title", {}, title)));
    this.room.taken.push({ left: cx - r, top: cy - r, width: 2 * r, height: 2 * r });
  }

  /**
   * Beside the point, where it covers no dot or other name.
   * @param {Pixel} point @param {string} text
   */
  name([x, y], text) {
    const [cx, cy, width] = [this.x.place(x), this.y.place(y), 6.2 * text.length];
    const spots = [6, 18].flatMap((gap) => [[gap, -6], [-gap - width, -6], [-width / 2, gap], [-width / 2, -gap - 12], [gap, gap], [gap, -gap - 12]]);
    const box = this.room.take(spots.map(([dx, dy]) => ({ left: cx + dx, top: cy + dy, width, height: 12 })));
    if (box) this.svg.append(shape("text", { x: box.left, y: box.top + 10, style: "fill: var(--ink)" }, text));
  }
}
