// Bounds what a page or worker writes to its console. Playwright keeps every argument of every line, whole, in our memory.
//
// No verdict rests on the console: uncaught errors and failed requests are told apart from it.
(() => {
  const probant = globalThis[Symbol.for("probant")];
  if (probant.consoleIsBounded) return;
  probant.consoleIsBounded = true;

  const LONGEST = 10_000;
  const MOST_ARGUMENTS = 50;
  const ALLOWANCE = 1000; // An argument costs one, and so does each thousand characters.
  const OTHERS = "log info debug warn trace dir dirxml table group groupCollapsed groupEnd count timeEnd timeLog";
  const { Error, Proxy, Reflect } = globalThis;

  function textOf(value) {
    try {
      return typeof value === "string" ? value : value instanceof Error ? `${value.message}` : "";
    } catch {
      return ""; // The app's own getter or proxy threw.
    }
  }

  function bound(names) {
    let left = ALLOWANCE;
    const cut = (value) => {
      const text = textOf(value);
      left -= 1 + Math.min(text.length, LONGEST) / 1000;
      return text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : value;
    };
    const apply = (native, self, values) => {
      if (left <= 0) return;
      left -= !values.length;
      Reflect.apply(native, self, values.slice(0, MOST_ARGUMENTS).map(cut));
      if (left <= 0) Reflect.apply(native, self, ["… the rest of this page's console was left out"]);
    };
    for (const name of names) if (console[name]) console[name] = new Proxy(console[name], { apply });
  }

  bound(["error"]);
  bound(OTHERS.split(" "));
  bound(["assert"]);
})();
