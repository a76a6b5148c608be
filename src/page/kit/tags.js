// Names on a plot, placed so that none covers another, and each hides as few dots as it can.

/** @typedef {{left: number, top: number, width: number, height: number}} Box */
/**
 * @typedef {object} Tag
 * @property {number} point That it names.
 * @property {string} badge May be empty.
 * @property {number} colour
 * @property {string} text
 * @property {string} subtitle
 * @property {boolean} dimmed Only its badge shows.
 * @property {() => void} action
 */

/** The boxes taken so far in one frame. */
class Room {
  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    /** @type {Box[]} */
    this.taken = [];
  }

  /** @param {Box} box */
  isFree({ left, top, width, height }) {
    if (left < 0 || top < 0 || left + width > this.width || top + height > this.height) return false;
    return this.taken.every(
      (box) =>
        left >= box.left + box.width ||
        box.left >= left + width ||
        top >= box.top + box.height ||
        box.top >= top + height,
    );
  }

  /**
   * Takes the first that is free.
   * @template {Box} T @param {T[]} choices
   */
  take(choices) {
    const box = choices.find((choice) => this.isFree(choice));
    if (box) this.taken.push(box);
    return box;
  }
}

/** Which small squares of the frame have dots in them. */
class Crowd {
  static SQUARE = 8;

  /** @param {Room} room @param {Pixel[]} dots All inside the room. */
  constructor({ width, height }, dots) {
    this.stride = Math.floor(width / Crowd.SQUARE) + 2;
    /** Each entry counts the filled squares above it and to its left. */
    const sums = (this.sums = new Int32Array(this.stride * (Math.floor(height / Crowd.SQUARE) + 2)));
    for (const [x, y] of dots) sums[this.placeOf(x, y) + this.stride + 1] = 1;
    for (let i = this.stride + 1; i < sums.length; i++)
      if (i % this.stride > 0) sums[i] += sums[i - 1] + sums[i - this.stride] - sums[i - this.stride - 1];
  }

  /** @param {number} x @param {number} y */
  placeOf(x, y) {
    return Math.floor(y / Crowd.SQUARE) * this.stride + Math.floor(x / Crowd.SQUARE);
  }

  /**
   * NaN or nonsense for a box that leaves the frame.
   * @param {Box} box
   */
  squaresUnder({ left, top, width, height }) {
    const [right, bottom] = [left + width + Crowd.SQUARE, top + height + Crowd.SQUARE];
    const sum = (/** @type {number} */ x, /** @type {number} */ y) => this.sums[this.placeOf(x, y)];
    return sum(right, bottom) - sum(left, bottom) - sum(right, top) + sum(left, top);
  }
}

/**
 * At most two lines, with no word broken.
 * @param {string} text @param {number} letters
 */
function wrapped(text, letters) {
  if (text.length <= letters) return [text];
  const longest = letters + 8;
  const isUnspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text[letters]);
  const cuts = [
    text.lastIndexOf(" · ", longest),
    text.lastIndexOf(" + ", letters),
    text.lastIndexOf(" ", letters),
    isUnspaced ? letters : text.lastIndexOf(" ", longest),
    text.length > longest ? text.slice(0, longest).search(/[-_/][^-_/]*$/) + 1 : 0,
  ];
  const cut = cuts.find((place) => place > letters / 4);
  if (cut === undefined) return [shortened(text, longest)];
  return [text.slice(0, cut), shortened(text.slice(cut).replace(/^ (· )?/, ""), letters + 4)];
}

/** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} radius */
function roundedPath(pen, { left, top, width, height }, radius) {
  const [right, bottom] = [left + width, top + height];
  pen.beginPath();
  pen.moveTo(left + radius, top);
  pen.arcTo(right, top, right, bottom, radius);
  pen.arcTo(right, bottom, left, bottom, radius);
  pen.arcTo(left, bottom, left, top, radius);
  pen.arcTo(left, top, right, top, radius);
}

/** @param {Box} box @param {Pixel} pixel */
function boxHolds(box, [x, y]) {
  return x >= box.left && x <= box.left + box.width && y >= box.top && y <= box.top + box.height;
}

/** On the point, or at some distance in one of eight directions. */
const TAG_SPOTS = [{ away: 0, dx: 0, dy: 0 }].concat(
  [10, 28, 48, 72, 100].flatMap((away) =>
    [6, 2, 0, 4, 7, 5, 1, 3].map((eighth) => ({
      away,
      dx: Math.cos((eighth * Math.PI) / 4),
      dy: Math.sin((eighth * Math.PI) / 4),
    })),
  ),
);

class Tags {
  constructor() {
    /**
     * Each point's last spot, which it keeps unless another is clearly better, lest names jump about.
     * @type {Map<number, number>}
     */
    this.lastSpots = new Map();
    /** @type {{tag: Tag, box: Box}[]} */
    this.placed = [];
  }

  /**
   * Earlier tags go first.
   * @param {CanvasRenderingContext2D} pen @param {Room} room @param {Crowd} crowd @param {Tag[]} tags
   * @param {Plot} plot
   */
  paint(pen, room, crowd, tags, plot) {
    const isNarrow = room.width < 500;
    Object.assign(pen, { font: `600 ${isNarrow ? 11 : 12}px ${FONT}`, textBaseline: "middle" });
    const frame = { left: 0, top: 0, width: room.width, height: room.height };
    // More would hide the map. The others appear as it zooms in.
    const most = Math.max(12, (room.width * room.height) / 20_000);
    const inView = tags.filter(({ point }) => boxHolds(frame, plot.pixelOf(point))).slice(0, most);
    // No name may cover another's point, so that there is always room for its badge.
    const seats = inView
      .map(({ point }) => plot.pixelOf(point))
      .map(([x, y]) => ({ left: x - 10, top: y - 10, width: 20, height: 20 }));
    const layouts = inView.flatMap((tag, i) => {
      const badgeWidth = tag.badge ? Math.max(20, pen.measureText(tag.badge).width + 8) : 20;
      const title = tag.dimmed ? [] : wrapped(tag.text, isNarrow ? 16 : 26);
      const full = tag.subtitle && !tag.dimmed && !isNarrow ? [...title, shortened(tag.subtitle, 30)] : title;
      for (const lines of tag.badge ? [full, []] : [full]) {
        const width =
          badgeWidth + Math.max(0, ...lines.map((line) => pen.measureText(line).width + (tag.badge ? 12 : 8)));
        const box = this.place(
          tag,
          plot.pixelOf(tag.point),
          width,
          Math.max(20, 14 * lines.length + 6),
          room,
          crowd,
          lines.length > 0 ? seats.slice(i + 1) : [],
        );
        if (box) return [{ tag, box, badgeWidth, lines, titleLines: title.length }];
      }
      return [];
    });
    for (const { tag, box } of layouts) Tags.paintLeader(pen, tag, box, plot.pixelOf(tag.point));
    for (const layout of layouts) Tags.paintTag(pen, layout);
    pen.globalAlpha = 1;
    this.placed = layouts;
  }

  /**
   * @param {Tag} tag @param {Pixel} pixel @param {number} width @param {number} height @param {Room} room
   * @param {Crowd} crowd @param {Box[]} seats
   */
  place({ point }, [x, y], width, height, room, crowd, seats) {
    const others = Object.assign(new Room(room.width, room.height), { taken: seats });
    const choices = TAG_SPOTS.map(({ away, dx, dy }, spot) => {
      const left = clamp(x + dx * away + (Math.round(dx) - 1) * (width / 2), 2, room.width - width - 10);
      const top = clamp(y + dy * away + (Math.round(dy) - 1) * (height / 2), 2, room.height - height - 10);
      const hidden =
        crowd.squaresUnder({ left, top, width, height }) / ((width / Crowd.SQUARE + 1) * (height / Crowd.SQUARE + 1));
      return {
        left,
        top,
        width,
        height,
        spot,
        cost: 320 * Math.sqrt(hidden) + 1.1 * away - (this.lastSpots.get(point) === spot ? 30 : 0),
      };
    });
    const box = room.take(choices.filter((choice) => others.isFree(choice)).sort((a, b) => a.cost - b.cost));
    if (box) this.lastSpots.set(point, box.spot);
    return box;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Tag} tag @param {Box} box @param {Pixel} pixel */
  static paintLeader(pen, { dimmed }, { left, top, width, height }, [x, y]) {
    Object.assign(pen, { globalAlpha: dimmed ? 0.25 : 0.6, strokeStyle: cssColour(themeColour("ink")), lineWidth: 1 });
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(clamp(x, left + 8, left + width - 8), clamp(y, top + 2, top + height - 2));
    if (!boxHolds({ left, top, width, height }, [x, y])) pen.stroke();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {{tag: Tag, box: Box, badgeWidth: number, lines: string[], titleLines: number}} layout
   */
  static paintTag(pen, { tag, box, badgeWidth, lines, titleLines }) {
    const middle = box.top + box.height / 2;
    Object.assign(pen, {
      globalAlpha: tag.dimmed ? 0.6 : 1,
      fillStyle: cssColour(themeColour("paper"), 0.93),
      strokeStyle: cssColour(tag.colour, 0.7),
      lineWidth: 1,
    });
    roundedPath(pen, box, 10);
    pen.fill();
    pen.stroke();
    pen.fillStyle = cssColour(tag.colour);
    const inset = tag.badge ? 0 : 5;
    const height = tag.badge ? box.height : 10;
    roundedPath(
      pen,
      { left: box.left + inset, top: middle - height / 2, width: badgeWidth - 2 * inset, height },
      10 - inset,
    );
    pen.fill();
    Object.assign(pen, { fillStyle: cssColour(inkOn(tag.colour)), textAlign: "center" });
    if (tag.badge) pen.fillText(tag.badge, box.left + badgeWidth / 2, middle + 0.5);
    lines.forEach((line, i) => {
      Object.assign(pen, { fillStyle: cssColour(themeColour(i < titleLines ? "ink" : "quiet")), textAlign: "left" });
      pen.fillText(line, box.left + badgeWidth + (tag.badge ? 5 : 0), box.top + 10.5 + 14 * i);
    });
  }

  /** @param {Pixel} pixel */
  at(pixel) {
    return this.placed.find(({ box }) => boxHolds(box, pixel))?.tag;
  }
}
