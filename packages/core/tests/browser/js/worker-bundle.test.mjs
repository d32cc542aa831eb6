// Runs the committed bundle, since its stack frames and its mode are what bundling could change.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createContext, runInContext } from "node:vm";

const BUNDLE = readFileSync(
  new URL("../../../src/probant_core/_browser/js/bundles/worker.js", import.meta.url),
  "utf8",
);

/** A global scope like a worker's, on the test's fake timers. */
function startWorker(t, before = "") {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"], now: 10_000 });
  const channels = [];
  t.after(() => channels[0]?.port1.close());
  // The bundle wraps methods in place, so each class gets a prototype of its own.
  const copy = (native) => ({ prototype: Object.create(native.prototype) });
  const context = createContext({
    setTimeout,
    clearTimeout,
    setInterval,
    clearInterval,
    performance: { now: () => Date.now() },
    addEventListener() {},
    MessagePort: copy(MessagePort),
    ReadableStream: copy(ReadableStream),
    ReadableStreamDefaultReader: copy(ReadableStreamDefaultReader),
    MessageChannel: class extends MessageChannel {
      constructor() {
        super();
        channels.push(this);
      }
    },
  });
  const run = (code, filename = "app.js") => runInContext(code, context, { filename });
  const inject = () => run(BUNDLE, "bundle.js");
  run(before);
  inject();
  return { run, inject, pending: async () => [...(await run('globalThis[Symbol.for("probant")].pendingWork()'))] };
}

test("a timer is pending until it has fired", async (t) => {
  const { run, pending } = startWorker(t);
  run("setTimeout(() => {}, 300)");
  t.mock.timers.tick(299);
  assert.deepEqual(await pending(), ["timer"]);
  t.mock.timers.tick(1);
  assert.deepEqual(await pending(), []);
});

test("a timer that is cleared, or longer than a second, is not pending", async (t) => {
  const { run, pending } = startWorker(t);
  run("clearTimeout(setTimeout(() => {}, 300)); setTimeout(() => {}, 1001)");
  assert.deepEqual(await pending(), []);
});

test("a poll becomes background work, while a timer from another line is still waited for", async (t) => {
  const { run, pending } = startWorker(t);
  run("function poll() { setTimeout(poll, 100) }\nfunction save() { setTimeout(() => {}, 100) }\npoll()");
  for (let turn = 0; turn < 12; turn++) t.mock.timers.tick(100);
  assert.deepEqual(await pending(), []);
  run("save()");
  assert.deepEqual(await pending(), ["timer"]);
});

for (const call of ["setTimeout(() => {})", "new Blob().text()", "createImageBitmap()"]) {
  test(`three stack frames lie above the app's when it calls ${call}`, (t) => {
    const { run } = startWorker(
      t,
      "function Blob() {}; var createImageBitmap = (Blob.prototype.text = async () => {})",
    );
    run("var files; Error.prepareStackTrace = (_, frames) => void (files = frames.map((each) => each.getFileName()))");
    run(call);
    assert.deepEqual([...run("files")].slice(0, 4), ["bundle.js", "bundle.js", "bundle.js", "app.js"]);
  });
}

test("a second injection wraps nothing again", (t) => {
  const { run, inject } = startWorker(t);
  const wrapped = run("[setTimeout, console.log]");
  inject();
  assert.deepEqual(run("[setTimeout, console.log]"), wrapped);
});

test("a built-in that the app has frozen does not stop the rest from being tracked", async (t) => {
  const { run, pending } = startWorker(
    t,
    "function Blob() {}; Blob.prototype.text = () => {}; Object.freeze(Blob.prototype)",
  );
  run("setTimeout(() => {}, 300)");
  assert.deepEqual(await pending(), ["timer"]);
});
