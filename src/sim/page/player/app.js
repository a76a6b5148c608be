// The player: its controls, and the clock that moves through the frames.

/**
 * @typedef {object} Run
 * @property {string} title @property {string} model @property {number} particles @property {string} message
 * @property {number[]} indices Each filmed frame's place among all. @property {number[]} sizes
 * @property {number} stride The frames between two values of an observable.
 * @property {{name: string, values: number[]}[]} observables The step, the time, the energy and others.
 * @property {Points} points @property {Spins} [spins] @property {{deflated: number, size: number}} archive
 */

class Player {
  /** @param {Run} run @param {Uint8Array} bytes */
  constructor(run, bytes) {
    this.run = run;
    const surface = byId("plot");
    this.stage = run.spins ? new SpinStage(surface, run.spins, run.particles, bytes) : new PointStage(surface, run.points, run.sizes, bytes);
    this.slider = /** @type {HTMLInputElement} */ (byId("frame"));
    this.choice = /** @type {HTMLSelectElement} */ (byId("observable"));
    this.last = run.indices.length - 1;
    this.slider.max = `${this.last}`;
    this.choice.append(...run.observables.slice(2).map(({ name }) => element("option", name.replaceAll("_", " "))));
    /** Changes whenever playing starts or stops, which ends an older loop. */
    this.turn = 0;
    this.playing = false;
    const times = run.observables[1].values;
    this.chart = new Chart(/** @type {HTMLCanvasElement} */ (byId("chart")), times, (time) => {
      this.play(false);
      const frame = run.indices.findIndex((index) => times[index / run.stride] >= time);
      this.show(frame < 0 ? this.last : frame);
    });
    this.describe();
    this.listen(surface);
    watchTheme(byId("theme"), () => this.show());
    this.play(this.last > 0 && !matchMedia("(prefers-reduced-motion)").matches);
  }

  describe() {
    const { title, model, particles, message } = this.run;
    document.title = byId("title").textContent = title;
    byId("summary").textContent = `${model} · ${counted(particles, this.run.spins ? "spin" : "particle")} · ${counted(this.last + 1, "frame")}`;
    Object.assign(byId("message"), { textContent: `${message.slice(0, 1).toUpperCase()}${message.slice(1)}.`, hidden: !message });
    byId("hint").textContent = this.stage.hint;
  }

  /** @param {HTMLElement} surface */
  listen(surface) {
    const { stage } = this;
    /** @type {GestureListener} */
    const listener = { onPoint() {}, onTap() {}, onEnter: () => this.play(!this.playing), onLasso() {} };
    const gestures = new Gestures(surface, stage.plot.camera, listener);
    const turn = Object.assign(byId("turn"), { hidden: !(stage instanceof PointStage) });
    if (stage instanceof PointStage) {
      gestures.lassoes = true;
      listener.onLasso = (path, done) => {
        const [from, to] = path.slice(-2);
        if (to && !done) stage.turnBy(to[0] - from[0], to[1] - from[1]);
      };
    }
    turn.addEventListener("click", () => turn.setAttribute("aria-pressed", `${(gestures.lassoes = !gestures.lassoes)}`));
    byId("fit").addEventListener("click", () => stage.fit());
    byId("play").addEventListener("click", () => this.play(!this.playing));
    this.slider.addEventListener("input", () => (this.play(false), this.show(this.slider.valueAsNumber)));
    this.choice.addEventListener("change", () => this.show());
    addEventListener("resize", () => this.show());
  }

  show(frame = this.stage.frame) {
    const { observables, indices, stride } = this.run;
    const row = indices[frame] / stride;
    this.slider.valueAsNumber = frame;
    this.stage.show(frame);
    this.chart.paint(observables[2 + this.choice.selectedIndex].values, row);
    const line = (/** @type {string} */ name, /** @type {number} */ value) =>
      element("tr", element("td", name.replaceAll("_", " ")), element("td", fullNumber(Number.isInteger(value) ? value : Number(value.toPrecision(7)))));
    byId("values").replaceChildren(...observables.map(({ name, values }) => line(name, values[row])));
  }

  /**
   * A run takes at most 12 seconds, and then starts again.
   * @param {boolean} playing
   */
  play(playing) {
    this.playing = playing;
    byId("play").textContent = playing ? "Pause" : "Play";
    const [turn, first, start] = [++this.turn, this.stage.frame, performance.now()];
    const perSecond = Math.max(Math.min(this.last / 4, 20), this.last / 12);
    const tick = () => {
      if (turn !== this.turn) return;
      const frame = Math.floor(first + ((performance.now() - start) / 1000) * perSecond) % (this.last + 1);
      if (frame !== this.stage.frame) this.show(frame);
      requestAnimationFrame(tick);
    };
    if (playing) tick();
  }
}

/** @type {Run} */
const RUN = JSON.parse(byId("data").textContent ?? "");
unpackArchive(byId("archive").textContent ?? "", RUN.archive).then((bytes) => new Player(RUN, bytes));
