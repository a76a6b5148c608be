// Ways to colour the dots, each with what its legend shows.

/** @typedef {{name: string, colour: number, holds: (row: number) => boolean}} LegendEntry */
/**
 * @typedef {object} Colouring
 * @property {string} title
 * @property {(row: number) => number} colourOf
 * @property {LegendEntry[]} entries
 * @property {{colours: number[], ticks: string[]}} [ramp] The ticks are evenly spaced.
 */

/** @param {Atlas} atlas @returns {Colouring} */
function colourByCluster(atlas) {
  const colours = atlas.members.map((_, cluster) => atlas.paletteColour(cluster));
  return { title: "Cluster", colourOf: (row) => colours[atlas.clusterOf[row]], entries: [] };
}

/** More steps of the ramp than this are hard to tell apart. */
const MOST_RAMP_STEPS = 7;

/**
 * Whether a label's numbers only name classes: there are two, or many that count up from 0 or 1, as digits do.
 * @param {number[]} values Ascending.
 */
function areClassCodes(values) {
  const countUp = (values[0] === 0 || values[0] === 1) && values.every((value, i) => value === values[0] + i);
  return values.length <= 2 || (values.length > MOST_RAMP_STEPS && countUp);
}

/**
 * The colour of each level. Ordered ones follow the ramp.
 * Of others the commonest have their own, and the rest are grey.
 * @param {Atlas} atlas @param {Column} column
 */
function levelColours(atlas, column) {
  const { names, codes, counts } = column.levels();
  const commonest = commonestFirst(counts).filter((code) => code > 0);
  const colours = new Uint32Array(names.length).fill(themeColour("other"));
  const ordered = (column.isOrdered ? commonest.slice(0, Atlas.MOST_NUMBERED_KINDS) : [])
    .map((code) => ({ code, value: column.number(codes.indexOf(code)) }))
    .sort((a, b) => a.value - b.value);
  if (column.isOrdered && !(column === atlas.kinds && areClassCodes(ordered.map(({ value }) => value)))) {
    const ramp = rampColours();
    ordered.forEach(({ code }, i) => (colours[code] = ramp[Math.round((63 * i) / Math.max(ordered.length - 1, 1))]));
    return { listed: ordered.map(({ code }) => code), colours };
  }
  const listed = commonest.slice(0, atlas.data.palettes.light.length);
  listed.forEach((code, i) => (colours[code] = atlas.paletteColour(i)));
  listed.sort((a, b) =>
    column.isNumber ? parseFloat(names[a]) - parseFloat(names[b]) : NATURAL_ORDER.compare(names[a], names[b]),
  );
  return { listed, colours };
}

/** @param {Atlas} atlas @param {Column} column @returns {Colouring} */
function colourByLevel(atlas, column) {
  const { names, codes, counts } = column.levels();
  const { listed, colours } = levelColours(atlas, column);
  /** @type {LegendEntry[]} */
  const entries = listed.map((code) => ({
    name: names[code],
    colour: colours[code],
    holds: (row) => codes[row] === code,
  }));
  const others = counts.filter((count, code) => code > 0 && count > 0).length - listed.length;
  const grey = themeColour("other");
  if (others > 0)
    entries.push({
      name: counted(others, "other"),
      colour: grey,
      holds: (row) => codes[row] > 0 && colours[codes[row]] === grey,
    });
  if (others > 0) colours[0] = themeColour("faded");
  if (counts[0] > 0) entries.push({ name: "missing", colour: colours[0], holds: (row) => codes[row] === 0 });
  return { title: column.name, colourOf: (row) => colours[codes[row]], entries };
}

/**
 * Five values for the ramp's quarters. They are evenly spaced, unless that would give most rows one colour.
 * @param {Float64Array} sorted
 */
function rampStops(sorted) {
  const shares = [0, 0.25, 0.5, 0.75, 1];
  const spans = (/** @type {number} */ tail) => [quantileOf(sorted, tail), quantileOf(sorted, 1 - tail)];
  const [low, high] = spans(0.01)[0] < spans(0.01)[1] ? spans(0.01) : spans(0);
  const byRank = shares.map((share) => quantileOf(sorted, clamp(share, 0.01, 0.99)));
  const isLopsided = Math.min(byRank[2] - low, high - byRank[2], byRank[3] - byRank[1]) < 0.15 * (high - low);
  const areDistinct = byRank.every((stop, i) => i === 0 || stop > byRank[i - 1]);
  const stops = isLopsided && areDistinct ? byRank : shares.map((share) => low * (1 - share) + high * share);
  // To two digits of the nearest other stop's distance.
  return stops.map((stop, i) => {
    const step =
      10 **
      (Math.floor(Math.log10(Math.min(stop - (stops[i - 1] ?? -Infinity), (stops[i + 1] ?? Infinity) - stop))) - 1);
    return step > 0 ? Math.round(stop / step) * step : stop;
  });
}

/**
 * @param {string} title @param {number} rows @param {(row: number) => number} valueOf @param {number[]} stops
 * @param {string[]} ticks @returns {Colouring}
 */
function colourByValue(title, rows, valueOf, stops, ticks) {
  const [colours, grey] = [rampColours(), themeColour("other")];
  /** @param {number} row */
  const colourOf = (row) => {
    const value = valueOf(row);
    if (Number.isNaN(value)) return grey;
    let quarter = 0;
    while (quarter < 3 && value > stops[quarter + 1]) quarter++;
    const within = clamp((value - stops[quarter]) / (stops[quarter + 1] - stops[quarter]), 0, 1) || 0;
    return colours[Math.round((63 * (quarter + within)) / 4)];
  };
  const isGap = (/** @type {number} */ row) => Number.isNaN(valueOf(row));
  const entries = rowsWhere(rows, isGap).length > 0 ? [{ name: "missing", colour: grey, holds: isGap }] : [];
  return { title, colourOf, entries, ramp: { colours, ticks } };
}

/** @param {Atlas} atlas */
function colourByTrust(atlas) {
  const share = (/** @type {number} */ row) => atlas.neighboursKept(row) / atlas.data.neighbours.judged;
  const stops = [0, 0.25, 0.5, 0.75, 1];
  return colourByValue("True neighbours kept", atlas.rows, share, stops, stops.map(percent));
}

/**
 * As many as fit under the ramp. Times of one day give that day only once.
 * @param {Column} column @param {number[]} stops
 */
function rampTicks(column, stops) {
  const texts = stops.map((stop) => column.rough(stop, stops[1] - stops[0]));
  const day = texts[0].slice(0, 11);
  const isOneDay = column.isDate && day.endsWith(" ") && texts.every((text) => text.startsWith(day));
  const ticks = texts.map((text, i) => (isOneDay && i > 0 ? text.slice(day.length) : text));
  const fitting = (/** @type {number} */ step) => ticks.filter((_, i) => i % step === 0);
  // The first of several times is too long to leave the second its place.
  return [fitting(1), fitting(2)].find((some, i) => some.join("").length <= 36 && !(isOneDay && i === 0)) ?? fitting(4);
}

/** @param {Atlas} atlas @param {Column} column */
function colourByColumn(atlas, column) {
  if (!column.isOrdered || column === atlas.kinds || column.variety() <= MOST_RAMP_STEPS)
    return colourByLevel(atlas, column);
  const valueOf = (/** @type {number} */ row) => column.number(row);
  const stops = rampStops(sortedValues(evenSample(atlas.rows, 20_000), valueOf));
  return colourByValue(column.name, atlas.rows, valueOf, stops, rampTicks(column, stops));
}
