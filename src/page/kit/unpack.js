// Reads what archive.cpp writes: one deflated stream, as base 85.

/**
 * @typedef {{at: number, count: number, planes: number}} Packed Whole numbers: all their lowest bytes, then the next.
 */

/** @param {string} text */
function fromBase85(text) {
  const letters = new TextEncoder().encode(text);
  const words = new DataView(new ArrayBuffer((letters.length / 5) * 4));
  const digits = Uint8Array.from({ length: 128 }, (_, letter) => (letter === 126 ? 60 : letter) - 40);
  for (let from = 0, to = 0; from < letters.length; to += 4) {
    let word = 0;
    for (const end = from + 5; from < end; from++) word = (Math.imul(word, 85) + digits[letters[from]]) | 0;
    words.setInt32(to, word, true);
  }
  return new Uint8Array(words.buffer);
}

/** @param {string} text @param {{deflated: number, size: number}} lengths */
async function unpackArchive(text, { deflated, size }) {
  const inflater = new DecompressionStream("deflate-raw");
  const writer = inflater.writable.getWriter();
  writer.write(fromBase85(text).subarray(0, deflated));
  writer.close();
  const bytes = new Uint8Array(size);
  const reader = inflater.readable.getReader();
  for (let at = 0; ; ) {
    const { value } = await reader.read();
    if (!value) return bytes;
    bytes.set(value, at);
    at += value.length;
  }
}

/** @param {Uint8Array} bytes @param {Packed} packed @param {number} index */
function wholeAt(bytes, { at, count, planes }, index) {
  let value = 0;
  for (let plane = planes - 1; plane >= 0; plane--) value = value * 256 + bytes[at + plane * count + index];
  return value;
}

/** @param {Uint8Array} bytes @param {Packed} packed */
function allWholes(bytes, { at, count, planes }) {
  const values = new Uint32Array(count);
  for (let plane = 0; plane < planes; plane++) {
    for (let i = 0; i < count; i++) values[i] |= bytes[at + plane * count + i] << (8 * plane);
  }
  return values;
}

/**
 * For work that can wait until it is needed.
 * @template T @param {() => T} make @returns {() => T}
 */
function once(make) {
  /** @type {T | undefined} */
  let made;
  return () => (made ??= make());
}
