// The one global that probant adds to a page or worker. Python calls its functions (see scripts.py), and so does a
// bundle that needs the state of another.

const KEY = Symbol.for("probant");

/** @returns {typeof import("./page.js").pageApi} It is undefined until a bundle has exposed something. */
export const probant = () => /** @type {any} */ (globalThis)[KEY];

/** Adds functions to the global, which the app cannot enumerate or replace. @param {object} functions */
export function expose(functions) {
  if (!probant()) Object.defineProperty(globalThis, KEY, { value: {} });
  Object.assign(probant(), functions);
}
