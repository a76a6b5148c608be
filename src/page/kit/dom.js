// Building elements. Strings only ever become text nodes, never markup.

/** @typedef {Node | string | null} Child */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter((child) => child !== null));
}

/** @param {string} selector A tag with its classes, such as "p.small". @param {...Child} children */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...present(children));
  return made;
}

/** @param {string} className @param {() => void} action @param {...Child} children */
function button(className, action, ...children) {
  const made = element(`button.${className}`, ...children);
  made.addEventListener("click", action);
  return made;
}

/** @template {HTMLElement} T @param {T} target @param {Partial<CSSStyleDeclaration>} style */
function styled(target, style) {
  Object.assign(target.style, style);
  return target;
}

/** @template {HTMLElement} T @param {T} target @param {string} title */
function titled(target, title) {
  return Object.assign(target, { title });
}

/** @param {number} width @param {number} height */
function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {string} name @param {Blob} content */
function download(name, content) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
