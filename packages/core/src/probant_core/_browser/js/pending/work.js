// Work that the browser does for the page: reading bodies and files, storage, cryptography.

const background = [
  [globalThis.Response, "json", "text", "blob", "arrayBuffer", "bytes", "formData"],
  [globalThis.Request, "json", "text", "blob", "arrayBuffer", "bytes", "formData"],
  [globalThis.Blob, "text", "arrayBuffer", "bytes"],
  [globalThis.SubtleCrypto, "digest", "encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits"],
  [globalThis.SubtleCrypto, "generateKey", "importKey", "exportKey", "wrapKey", "unwrapKey"],
  [globalThis.Cache, "put", "match", "matchAll", "add", "addAll", "delete", "keys"],
  [globalThis.CacheStorage, "open", "match", "has", "delete", "keys"],
  [globalThis.CookieStore, "get", "getAll", "set", "delete"],
  [globalThis.StorageManager, "estimate", "getDirectory", "persisted"],
  [globalThis.FileSystemDirectoryHandle, "getFileHandle", "getDirectoryHandle", "removeEntry"],
  [globalThis.FileSystemFileHandle, "getFile", "createWritable"],
  [globalThis.FileSystemWritableFileStream, "write", "close"],
  [globalThis.Permissions, "query"],
  [globalThis.NavigatorUAData, "getHighEntropyValues"],
  [globalThis.ServiceWorkerContainer, "getRegistration", "getRegistrations"],
  [globalThis.Scheduler, "yield"],
];
for (const [owner, ...names] of background) {
  for (const name of names) wrap(owner?.prototype, name, (call) => promised(call, callSite(), 0, "work"));
}

// These may wait for a permission, or for a file that is never fetched, so they get only a second.
const uncertain = [
  [globalThis.Clipboard?.prototype, "read", "readText", "write", "writeText"],
  [globalThis.HTMLImageElement?.prototype, "decode"],
  [globalThis.LockManager?.prototype, "request"],
  [globalThis.WebAssembly, "compile", "compileStreaming", "instantiate", "instantiateStreaming"],
  [globalThis, "createImageBitmap"],
];
for (const [owner, ...names] of uncertain) {
  for (const name of names) wrap(owner, name, (call) => promised(call, callSite(), 0, "work", { lasts: SECOND }));
}

wrap(globalThis.ServiceWorkerContainer?.prototype, "register", (call) =>
  promised(call, callSite(), 0, "work").then((registration) => {
    if (registration.installing) untilEvent(registration.installing, siteOf("install"), ["statechange"], SECOND);
    return registration;
  }),
);

// A canvas is encoded in idle time.
wrap(globalThis.OffscreenCanvas?.prototype, "convertToBlob", (call) => promised(call, callSite(), 0, "work", { whenIdle: true }));
wrap(globalThis.HTMLCanvasElement?.prototype, "toBlob", (call, args) => {
  const [callback, site] = [args[0], callSite()];
  if (typeof callback !== "function") return call();
  args[0] = (blob) => {
    fired(site, job);
    callback(blob);
  };
  call();
  const job = schedule(site, 0, { kind: "work" });
  drawUntilDone(job);
});

// Its animations begin only once the old page has been pictured, which can take any time.
for (const owner of [globalThis.Document, globalThis.Element]) {
  wrap(owner?.prototype, "startViewTransition", (call) => {
    const [transition, site] = [call(), callSite()];
    const job = schedule(site, 0, { kind: "animation", lingers: false });
    const over = () => fired(site, job);
    transition.finished.then(over, over);
    return transition;
  });
}

function untilEvent(source, site, events, lasts) {
  const job = schedule(site, 0, { kind: "work", lasts });
  for (const event of events) source.addEventListener(event, () => fired(site, job), { once: true });
}

const evented = [
  [globalThis.IDBFactory, ["open"], ["success", "error", "blocked"]],
  [globalThis.IDBDatabase, ["transaction"], ["complete", "abort"]],
  [globalThis.FileReader, ["readAsText", "readAsDataURL", "readAsArrayBuffer"], ["loadend"]],
];
for (const [owner, names, events] of evented) {
  for (const name of names) {
    wrap(owner?.prototype, name, (call, _, self) => {
      const result = call();
      untilEvent(result ?? self, callSite(), events);
      return result;
    });
  }
}

// With nowhere to go, no event comes.
for (const name of ["back", "forward", "go"]) {
  wrap(globalThis.History?.prototype, name, (call) => {
    untilEvent(globalThis, callSite(), ["popstate"], BRIEF);
    return call();
  });
}

// Chromium hands out an error's body only once somebody has read it, and many pages never do.
const getReader = ReadableStream.prototype.getReader;
const read = ReadableStreamDefaultReader.prototype.read;
async function drain(response) {
  const reader = getReader.call(response.clone().body);
  for (let size = 0, chunk; size < 1e6 && (chunk = (await read.call(reader)).value); ) size += chunk.length;
  await reader.cancel();
}

wrap(globalThis, "fetch", (call) =>
  call().then((response) => {
    activity++;
    if (sinceInput() < LONGEST) causeAt = now();
    if (response.status >= 400) drain(response).catch(() => {});
    return response;
  }),
);
