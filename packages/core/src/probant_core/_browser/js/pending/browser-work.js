// Tracks work that the browser does for the page: reading bodies and files, storage, cryptography, history.
import { nativeGetReader, nativeRead, now } from "../natives.js";
import { BRIEF, SECOND } from "./job-schedule.js";
import { callSite, drawUntilDone, schedule, wrap } from "./wrap.js";

/** @import { Kind, Site } from "./job-schedule.js" */

/** Methods that return a promise, by class. */
const ASYNC_METHODS = {
  Response: "json text blob arrayBuffer bytes formData",
  Request: "json text blob arrayBuffer bytes formData",
  Blob: "text arrayBuffer bytes",
  SubtleCrypto:
    "digest encrypt decrypt sign verify deriveKey deriveBits generateKey importKey exportKey wrapKey unwrapKey",
  Cache: "put match matchAll add addAll delete keys",
  CacheStorage: "open match has delete keys",
  CookieStore: "get getAll set delete",
  StorageManager: "estimate getDirectory persisted",
  FileSystemDirectoryHandle: "getFileHandle getDirectoryHandle removeEntry",
  FileSystemFileHandle: "getFile createWritable",
  FileSystemWritableFileStream: "write close",
  Permissions: "query",
  NavigatorUAData: "getHighEntropyValues",
  ServiceWorkerContainer: "getRegistration getRegistrations",
  Scheduler: "yield",
};

/** Undefined where the class does not exist, as in a worker or an insecure page. @param {string} name */
const prototypeOf = (name) => Reflect.get(globalThis, name)?.prototype;

/**
 * Keeps a job until the promise settles. The app gets a derived one, so a rejection that it ignores is still unhandled.
 * @param {() => Promise<any>} call
 * @param {Site} site
 * @param {{ delay?: number, kind?: Kind, timeout?: number, runsWhenIdle?: boolean }} options
 */
function untilSettled(call, site, { delay = 0, kind = "work", timeout, runsWhenIdle } = {}) {
  const promise = call();
  const job = schedule.add(site, delay, { kind, timeout });
  if (runsWhenIdle) drawUntilDone(job);
  return promise.finally(() => schedule.fired(site, job));
}

/** @type {(source: EventTarget, site: Site, events: string[], timeout?: number) => void} */
function untilEvent(source, site, events, timeout) {
  const job = schedule.add(site, 0, { kind: "work", timeout });
  for (const event of events) source.addEventListener(event, () => schedule.fired(site, job), { once: true });
}

function trackPromises() {
  for (const [owner, names] of Object.entries(ASYNC_METHODS)) {
    wrap(prototypeOf(owner), names.split(" "), (call) => untilSettled(call, callSite()));
  }
  // These may wait for a permission, or for a file that is never fetched, so they get only a second.
  const forASecond = (/** @type {() => any} */ call) => untilSettled(call, callSite(), { timeout: SECOND });
  wrap(prototypeOf("Clipboard"), ["read", "readText", "write", "writeText"], forASecond);
  wrap(prototypeOf("HTMLImageElement"), ["decode"], forASecond);
  wrap(prototypeOf("LockManager"), ["request"], forASecond);
  wrap(globalThis.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"], forASecond);
  wrap(globalThis, ["createImageBitmap"], forASecond);

  wrap(prototypeOf("Scheduler"), ["postTask"], (call, args) => {
    const delay = Number(args[1]?.delay) || 0;
    return delay > SECOND ? call() : untilSettled(call, callSite(), { delay, kind: "timer" });
  });
  wrap(prototypeOf("ServiceWorkerContainer"), ["register"], (call) =>
    untilSettled(call, callSite()).then((registration) => {
      const { installing } = registration;
      if (installing) untilEvent(installing, schedule.siteOf("install"), ["statechange"], SECOND);
      return registration;
    }),
  );
}

function trackRendering() {
  // A canvas is encoded in idle time.
  wrap(prototypeOf("OffscreenCanvas"), ["convertToBlob"], (call) =>
    untilSettled(call, callSite(), { runsWhenIdle: true }),
  );
  wrap(prototypeOf("HTMLCanvasElement"), ["toBlob"], (call, args) => {
    const callback = args[0];
    const site = callSite();
    if (typeof callback !== "function") return call();
    args[0] = (/** @type {Blob | null} */ blob) => {
      schedule.fired(site, job);
      callback(blob);
    };
    call();
    const job = schedule.add(site, 0, { kind: "work" });
    drawUntilDone(job);
  });
  // A view transition's animations begin only once the old page has been captured, which can take any time.
  for (const owner of ["Document", "Element"]) {
    wrap(prototypeOf(owner), ["startViewTransition"], (call) => {
      const transition = call();
      const site = callSite();
      const job = schedule.add(site, 0, { kind: "animation", userLoops: false });
      const done = () => schedule.fired(site, job);
      transition.finished.then(done, done);
      return transition;
    });
  }
}

/** Tracks methods whose end is an event on what they return, or else on their object. */
function trackUntilEvent(/** @type {string} */ owner, /** @type {string[]} */ names, /** @type {string[]} */ events) {
  wrap(prototypeOf(owner), names, (call, _, self) => {
    const result = call();
    untilEvent(result ?? self, callSite(), events);
    return result;
  });
}

/** Reads a copy of an error's body. Chromium hands it out only once somebody has read it, and many pages never do. */
async function readErrorBody(/** @type {Response} */ response) {
  const reader = nativeGetReader.call(response.clone().body);
  for (let size = 0; size < 1e6; ) {
    const { value } = await nativeRead.call(reader);
    if (!value) break;
    size += value.length;
  }
  await reader.cancel();
}

export function trackBrowserWork() {
  trackPromises();
  trackRendering();
  trackUntilEvent("IDBFactory", ["open"], ["success", "error", "blocked"]);
  trackUntilEvent("IDBDatabase", ["transaction"], ["complete", "abort"]);
  trackUntilEvent("FileReader", ["readAsText", "readAsDataURL", "readAsArrayBuffer"], ["loadend"]);
  wrap(prototypeOf("History"), ["back", "forward", "go"], (call) => {
    untilEvent(globalThis, callSite(), ["popstate"], BRIEF); // With nowhere to go, no event comes.
    return call();
  });
  wrap(globalThis, ["fetch"], (call) =>
    call().then((/** @type {Response} */ response) => {
      schedule.activity++;
      if (schedule.inputIsRecent()) schedule.causeAt = now();
      if (response.status >= 400) readErrorBody(response).catch(() => {});
      return response;
    }),
  );
}
