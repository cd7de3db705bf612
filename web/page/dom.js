// The page's own elements.

/** @template {Element} T @param {string} selector @param {new () => T} kind @returns {T} */
export function find(selector, kind) {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${selector}`);
}

/** Whatever a user or a file has named stays text. @param {string} selector @param {string} text */
export function write(selector, text) {
  const element = find(selector, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/** @param {import("./messages.js").Status} status @param {number} x @param {number} y */
export function isOnAPanel({ panels }, x, y) {
  return panels.some(([left, top, right, bottom]) => left <= x && x <= right && top <= y && y <= bottom);
}
