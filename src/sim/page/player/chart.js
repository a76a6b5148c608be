// One observable over time, with a mark at the frame that shows.

/**
 * Round values between two others.
 * @param {number} low @param {number} high
 */
function ticksBetween(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 2.5));
  const step = power * ([5, 2].find((factor) => (high - low) / (power * factor) >= 2.5) ?? 1);
  const first = Math.ceil(low / step);
  return { step, values: Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step) };
}

class Chart {
  /** @param {HTMLCanvasElement} canvas @param {number[]} times @param {(time: number) => void} onPick */
  constructor(canvas, times, onPick) {
    this.canvas = canvas;
    this.times = times;
    this.end = times[times.length - 1] || 1;
    this.left = 0;
    this.right = 1;
    const pick = (/** @type {PointerEvent} */ event) => {
      if (event.buttons === 1) onPick((this.end * (event.offsetX - this.left)) / (this.right - this.left));
    };
    canvas.addEventListener("pointerdown", pick);
    canvas.addEventListener("pointermove", pick);
  }

  /** @param {number[]} values @param {number} row */
  paint(values, row) {
    const { canvas, times } = this;
    const [width, height, pen] = [canvas.clientWidth, canvas.clientHeight, penOf(canvas)];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const margin = Math.max(0.06 * (most - least), 1e-12 * Math.abs(most)) || 1;
    const [low, high, bottom] = [least - margin, most + margin, height - 36];
    const [across, up] = [ticksBetween(0, this.end), ticksBetween(low, high)];
    const labels = up.values.map((value) => roughNumber(value, up.step));
    Object.assign(pen, { font: `11px ${FONT}`, textBaseline: "middle", textAlign: "right" });
    Object.assign(pen, { fillStyle: cssColour(themeColour("quiet")), strokeStyle: cssColour(themeColour("line")) });
    [this.left, this.right] = [8 + Math.max(...labels.map((label) => pen.measureText(label).width)), width - 16];
    const xOf = (/** @type {number} */ time) => this.left + ((this.right - this.left) * time) / this.end;
    const yOf = (/** @type {number} */ value) => bottom - ((bottom - 6) * (value - low)) / (high - low);
    up.values.forEach((value, i) => {
      pen.fillText(labels[i], this.left - 6, yOf(value));
      pen.strokeRect(this.left, Math.round(yOf(value)) + 0.5, this.right - this.left, 0);
    });
    pen.textAlign = "center";
    for (const time of across.values) pen.fillText(roughNumber(time, across.step), xOf(time), bottom + 12);
    pen.fillText("time", xOf(this.end / 2), bottom + 28);
    pen.strokeRect(xOf(times[row]), 6, 0, bottom - 6);
    const accent = cssColour(themeColour("accent"));
    Object.assign(pen, { strokeStyle: accent, fillStyle: accent, lineWidth: 1.5, lineJoin: "round" });
    pen.beginPath();
    values.forEach((value, i) => pen.lineTo(xOf(times[i]), yOf(value)));
    pen.stroke();
    pen.beginPath();
    pen.arc(xOf(times[row]), yOf(values[row]), 4, 0, 2 * Math.PI);
    pen.fill();
  }
}
