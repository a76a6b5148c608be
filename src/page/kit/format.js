// Numbers and times as people read them.

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * 0% and 100% are kept for none and all.
 * @param {number} share
 */
function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return `${share < 1 ? Math.min(Math.round(100 * share), 99) : 100}%`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * With all its digits. Years get no separator.
 * @param {number} value
 */
function fullNumber(value) {
  const size = Math.abs(value);
  return size >= 1e4 && size < 1e15 ? value.toLocaleString("en", { maximumFractionDigits: 20 }) : `${value}`;
}

/**
 * With just enough digits to show a difference of `scale` to two.
 * @param {number} value @param {number} scale
 */
function roughNumber(value, scale) {
  if (!Number.isFinite(value) || value === 0) return `${value}`;
  const [size, wholeDigits] = [Math.abs(value), Math.floor(Math.log10(Math.abs(value))) + 1];
  const digits = clamp(wholeDigits - Math.floor(Math.log10(scale || size)) + 1, 1, 15);
  if (size >= 1e6 && size < 1e15 && Number(value.toPrecision(4)) === Number(value.toPrecision(digits)))
    return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: Math.min(digits, 4) });
  const rough = Number(value.toPrecision(size < 1e6 ? Math.max(digits, wholeDigits) : digits));
  return size < 1e-4 || size >= 1e15 ? rough.toExponential() : fullNumber(rough);
}

/**
 * In UTC, to the day, minute or second: whichever shows a difference of `scale`.
 * @param {number} seconds Since 1970. @param {number} scale
 */
function roughTime(seconds, scale) {
  const text = new Date(1000 * (seconds || 0)).toISOString().replace("T", " ");
  if (scale >= 2 * 86_400 || (!scale && seconds % 86_400 === 0)) return text.slice(0, 10);
  return text.slice(0, scale >= 120 ? 16 : scale >= 2 || !scale ? 19 : 23);
}

/**
 * Two results of `roughTime`, cut to what tells them apart: months, days, or times of day.
 * @param {string} first @param {string} last
 */
function differingParts(first, last) {
  const agree = (/** @type {number} */ length) => first.slice(0, length) === last.slice(0, length);
  const [from, to] = !agree(4) ? [0, 7] : agree(10) && first.length > 10 ? [11, 19] : [5, 10];
  return [first.slice(from, to), last.slice(from, to)];
}

/** @param {string} text @param {number} length */
function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length - 1).trimEnd()}…` : text;
}
