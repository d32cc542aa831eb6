// Limits what a page or worker writes to its console, since Playwright keeps every argument whole in our memory.
// No verdict rests on the console: uncaught errors and failed requests are reported apart from it.
import { Error, Proxy, Reflect } from "./natives.js";

const MAX_LENGTH = 10_000;
const MAX_ARGUMENTS = 50;
const BUDGET = 1000; // An argument costs one, and so does each thousand characters.
const OTHER_METHODS = "log info debug warn trace dir dirxml table group groupCollapsed groupEnd count timeEnd timeLog";

function textOf(/** @type {unknown} */ value) {
  if (typeof value === "string") return value;
  try {
    return value instanceof Error ? `${value.message}` : "";
  } catch {
    return ""; // The app's own getter or proxy threw.
  }
}

/** Gives these methods of the console one budget between them. @param {string[]} names */
function limit(names) {
  let left = BUDGET;
  const truncate = (/** @type {unknown} */ value) => {
    const text = textOf(value);
    left -= 1 + Math.min(text.length, MAX_LENGTH) / 1000;
    return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : value;
  };
  /** @type {ProxyHandler<() => void>["apply"]} */
  const apply = (native, self, values) => {
    if (left <= 0) return;
    if (!values.length) left -= 1;
    Reflect.apply(native, self, values.slice(0, MAX_ARGUMENTS).map(truncate));
    if (left <= 0) Reflect.apply(native, self, ["… the rest of this page's console was left out"]);
  };
  for (const name of names) {
    const native = Reflect.get(console, name);
    if (native) Reflect.set(console, name, new Proxy(native, { apply }));
  }
}

export function limitConsole() {
  limit(["error"]);
  limit(OTHER_METHODS.split(" "));
  limit(["assert"]);
}
