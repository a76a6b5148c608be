// Light and dark, and colours. A colour is a number, 0xRRGGBB.

const FONT = "system-ui, sans-serif";
/**
 * Reading a style is slow.
 * @type {Map<string, number>}
 */
const THEME_COLOURS = new Map();

/**
 * Follows the system until `toggle` is pressed.
 * @param {HTMLElement} toggle @param {() => void} onChange
 */
function watchTheme(toggle, onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @param {boolean} dark */
  const choose = (dark) => {
    document.documentElement.classList.toggle("dark", dark);
    THEME_COLOURS.clear();
    onChange();
  };
  system.addEventListener("change", () => choose(system.matches));
  toggle.addEventListener("click", () => choose(!isDark()));
  choose(system.matches);
}

function isDark() {
  return document.documentElement.classList.contains("dark");
}

/** @param {"paper" | "ink" | "quiet" | "line" | "faded" | "other" | "accent"} name A variable of kit.css. */
function themeColour(name) {
  const colour =
    THEME_COLOURS.get(name) ??
    parseInt(getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim().slice(1), 16);
  THEME_COLOURS.set(name, colour);
  return colour;
}

/** @param {number} colour */
function cssColour(colour, opacity = 1) {
  return `rgb(${colour >> 16} ${(colour >> 8) & 255} ${colour & 255} / ${opacity})`;
}

/** @param {number} from @param {number} to @param {number} share */
function mixColours(from, to, share) {
  const channel = (/** @type {number} */ shift) =>
    Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share) << shift;
  return channel(16) | channel(8) | channel(0);
}

/**
 * From 0 to 1.
 * @param {number} colour
 */
function lightness(colour) {
  return (0.3 * (colour >> 16) + 0.59 * ((colour >> 8) & 255) + 0.11 * (colour & 255)) / 255;
}

/**
 * For text on that colour.
 * @param {number} colour
 */
function inkOn(colour) {
  return lightness(colour) > 0.52 ? 0x10141a : 0xffffff;
}

/** @param {number[]} stops @param {number} share From 0 to 1. */
function alongRamp(stops, share) {
  const place = share * (stops.length - 1);
  const first = Math.min(Math.floor(place), stops.length - 2);
  return mixColours(stops[first], stops[first + 1], place - first);
}

/** Viridis (van der Walt and Smith), turned and trimmed so that high values stand out from the ground. */
function rampColours() {
  const stops = isDark()
    ? [0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x4ac16d, 0xa0da39, 0xfde725]
    : [0xe5d82e, 0x86d549, 0x35b779, 0x21918c, 0x31688e, 0x443983, 0x440154];
  return Array.from({ length: 64 }, (_, i) => alongRamp(stops, i / 63));
}
