// The report: devices, rooflines, workloads and the probe's curves.

/**
 * @typedef {{group: string, name: string, at: number, unit: string, value: number, spread: number}} Measurement
 * @typedef {{gflops_fp32: number, gflops_fp64: number | null, bandwidth_gbs: number, noisy: boolean, skipped: string[],
 *   caches: {bytes: number}[], measurements: Measurement[]}} Probe
 * @typedef {{name: string, seconds: number, spread: number, flops: number, bytes: number, float64: boolean,
 *   mops: number, problem: string}} Workload
 * @typedef {{name: string, driver: string, problem: string, probe: Probe | null, workloads: Workload[]}} Device
 * @typedef {{devices: Device[], labels: string[], slower: string[],
 *   workloads: {name: string, explanation: string}[]}} Report
 */

/** @type {Report} */
const REPORT = JSON.parse(byId("data").textContent ?? "");
const PROBED = REPORT.devices.flatMap(({ probe, workloads }, index) => (probe ? [{ probe, workloads, index }] : []));

/** @param {number} index */
function colourOf(index) {
  const colours = ["#2a7fd4", "#e0701a", "#1a9e6e", "#c765a5", "#8b6fe0", "#a08a1e"];
  return colours[index % colours.length];
}

/** @param {number} index */
function badge(index) {
  return element("span.figure", styled(element("span.swatch"), { background: colourOf(index) }), REPORT.labels[index]);
}

/** @param {Child[]} headings @param {Child[][]} rows */
function tableOf(headings, rows) {
  const line = (/** @type {string} */ tag, /** @type {Child[]} */ cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  return element("div.scroll", element("table", line("th", headings), ...rows.map((cells) => line("td", cells))));
}

/** @param {string} text @param {number} spread */
function withSpread(text, spread) {
  return element("span.figure", text, element("span.small", spread > 0 ? ` ±${percent(clamp(spread / 2, 0.01, 1))}` : ""));
}

function deviceSection() {
  const rows = REPORT.devices.map(({ name, driver, probe }, index) => [
    badge(index),
    element("div", name, element("p.small", driver)),
    ...[probe?.gflops_fp32, probe?.gflops_fp64, probe?.bandwidth_gbs].map((value) => (value ? threeDigits(value) : "none")),
    probe?.caches.map(({ bytes }) => binarySize(bytes)).join(", ") ?? "",
  ]);
  const warnings = REPORT.devices.flatMap(({ problem, probe }, index) =>
    [problem, probe?.noisy ? "The machine was noisy, so small differences mean nothing." : "", ...(probe?.skipped ?? [])].filter(Boolean).map((text) => `${REPORT.labels[index]}: ${text}`),
  );
  return [
    tableOf(["device", "hardware and driver", "float32 GFLOP/s", "float64 GFLOP/s", "memory GB/s", "caches, by latency"], rows),
    ...[...REPORT.slower, ...warnings].map((text) => element("p.warning", text)),
  ];
}

function rooflineSection() {
  const [LEAST, MOST] = [0.05, 300];
  /** @type {(own: Workload) => Pixel} */
  const placeOf = ({ flops, bytes, seconds }) => [clamp(flops / bytes, LEAST, MOST), flops / seconds / 1e9];
  const placed = (/** @type {Workload[]} */ all) => all.filter(({ problem, flops }) => !problem && flops > 0);
  // All share their axes, so that they can be compared.
  /** @type {Pixel[]} */
  const extent = PROBED.flatMap(({ probe, workloads }) => [[LEAST, LEAST * probe.bandwidth_gbs], [MOST, probe.gflops_fp32], ...placed(workloads).map(placeOf)]);
  const graphs = PROBED.map(({ probe, workloads, index }) => {
    const [graph, colour] = [new Graph(extent, ["operations a byte", "GFLOP/s"], { width: 560 }), colourOf(index)];
    [probe.gflops_fp32, probe.gflops_fp64].forEach((peak, wide) => {
      const knee = (peak ?? 0) / probe.bandwidth_gbs;
      if (peak) graph.line([[LEAST, LEAST * probe.bandwidth_gbs], [knee, peak], [MOST, peak]], colour, wide ? "float64" : "float32", wide ? "5 4" : "none");
    });
    for (const own of placed(workloads)) graph.dot(placeOf(own), colour, `${own.name}: ${threeDigits(placeOf(own)[1])} GFLOP/s`, 4, own.float64);
    for (const own of placed(workloads)) graph.name(placeOf(own), shortened(own.name.split(/,|'| with/)[0], 20));
    return element("div.roofline", element("h3", badge(index)), graph.svg);
  });
  return [
    element("h2", "Rooflines"),
    element("p.small", "The slope is the memory's bandwidth, and the flat part the arithmetic rate. Dashes and hollow dots are float64. A dot above the roof works from the caches, or skips work. Dots beyond 300 operations a byte are drawn at 300. IS has no arithmetic, and is left out."),
    element("div.graphs.wide", ...graphs),
  ];
}

function workloadSection() {
  const rows = REPORT.workloads.map(({ name, explanation }) => {
    const all = REPORT.devices.map(({ workloads }) => workloads.find((own) => own.name === name));
    const best = Math.min(...all.map((own) => (own && !own.problem ? own.seconds : Infinity)));
    const cells = all.map((own) => {
      if (!own || own.problem) return element("span.small", own?.problem ?? "not run");
      const ratio = own.seconds === best ? element("b", "fastest") : `${threeDigits(own.seconds / best)}x as long`;
      return element("div", withSpread(`${threeDigits(1000 * own.seconds)} ms`, own.spread), element("p.figure", all.length > 1 ? ratio : null), own.mops > 0 ? element("p.small", `verified, ${threeDigits(own.mops)}\u00a0Mop/s`) : null);
    });
    return [name, ...cells, element("div.sentence", explanation)];
  });
  return [element("h2", "Workloads"), tableOf(["workload", ...REPORT.devices.map((_, index) => badge(index)), "why"], rows)];
}

/** Each group's title, its x axis, and whether that is a size. */
const CURVES = new Map([
  ["latency", { title: "Latency", across: "working set", isSize: true }],
  ["reading", { title: "Reading speed", across: "working set", isSize: true }],
  ["strided", { title: "Strided reading", across: "stride, in values of 4 bytes", isSize: false }],
  ["intensity", { title: "Arithmetic on streamed data", across: "operations a byte", isSize: false }],
]);

function probeSection() {
  const graphs = [...CURVES].map(([group, { title, across, isSize }]) => {
    const curves = PROBED.map(({ probe, index }) => ({ index, own: probe.measurements.filter((m) => m.group === group) })).filter(({ own }) => own.length > 0);
    if (curves.length === 0) return null;
    const pointsOf = (/** @type {Measurement[]} */ own) => own.map(({ at, value }) => /** @type {Pixel} */ ([at, value]));
    const spell = isSize ? binarySize : threeDigits;
    const graph = new Graph(curves.flatMap(({ own }) => pointsOf(own)), [across, curves[0].own[0].unit], { width: 560, base: 2, spell });
    for (const { index, own } of curves) {
      graph.line(pointsOf(own), colourOf(index), REPORT.labels[index]);
      for (const { at, value, unit } of own) graph.dot([at, value], colourOf(index), `${REPORT.labels[index]}: ${threeDigits(value)} ${unit} at ${spell(at)}`);
    }
    return element(`div.${group}`, element("h3", title), graph.svg);
  });
  const titleOf = (/** @type {Measurement} */ { group, name, at }) =>
    `${group}: ${name}${!at ? "" : group === "transfer" ? `, ${binarySize(at)}` : group === "branches" ? `, ${at}` : ` x ${at}`}`;
  const single = PROBED.flatMap(({ probe }) => probe.measurements.filter(({ group }) => !CURVES.has(group)));
  const titles = [...new Set(single.map(titleOf))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const rows = titles.map((title) => [
    title,
    ...PROBED.map(({ probe }) => {
      const own = probe.measurements.find((m) => titleOf(m) === title);
      return own ? withSpread(`${threeDigits(own.value)} ${own.unit}`, own.spread) : "";
    }),
  ]);
  return [
    element("h2", "The probe"),
    element("p", ...PROBED.flatMap(({ index }) => [badge(index), " \u2003"])),
    element("div.graphs.wide", ...graphs),
    tableOf(["test", ...PROBED.map(({ index }) => badge(index))], rows),
  ];
}

byId("report").replaceChildren(...deviceSection(), ...rooflineSection(), ...workloadSection(), ...probeSection());
watchTheme(byId("theme"), () => {});
