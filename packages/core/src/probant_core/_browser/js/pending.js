// Runs before the app in every frame, and in workers, and answers one question: is anything still to come?
//
// It wraps what schedules work, without changing what that work does. Requests are not tracked here, but by
// traffic.py. Work that repeats is told apart by its call site: each site gets about a second, and is then
// background until the user's input starts it afresh.
(() => {
  const KEY = Symbol.for("probant");
  if (globalThis[KEY]) return;
  const probant = {};
  Object.defineProperty(globalThis, KEY, { value: probant });

  const SECOND = 1000; // The longest timer that is waited for, and what a socket message or a stream gets.
  const BRIEF = 400; // No page offers a button for less than this, so even a click in a hurry may wait it out.
  const LOOP = 950; // How long a call site may repeat before it looks endless.
  const LINGER = 2400; // How long a loop that the user started may still end in a fault.
  const LONGEST = 3000;
  const AFTERMATH = 50; // What starts this soon after something is taken to be its effect.

  const now = performance.now.bind(performance);
  const { Error, MessageChannel, Promise, Proxy, Reflect, Set } = globalThis;
  const jobs = new Set();
  const sites = new Map();
  const lastFired = new Map();
  const deadlines = new Map(); // The timers, brief ones aside, that the last input or the load has set.
  let inputAt = -Infinity;
  let causeAt = now();
  let activity = 0;
  let writtenOff = false;

  const afterInput = () => inputAt > -Infinity;
  const sinceInput = () => now() - inputAt;

  function wrap(owner, name, around) {
    if (typeof owner?.[name] !== "function") return;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) => around(() => Reflect.apply(native, self, args), args, self),
    });
  }

  function begin(kind, lasts) {
    const job = { kind, until: now() + lasts };
    if (jobs.size > 5000) expire();
    jobs.add(job);
    return job;
  }

  function end(job) {
    if (!jobs.delete(job) || job.until < now()) return;
    causeAt = now();
    activity++;
  }

  function expire() {
    for (const job of jobs) if (job.until < now()) jobs.delete(job);
  }

  // --- Call sites

  function siteOf(key, family = key) {
    let site = sites.get(key);
    if (!site) {
      if (sites.size > 5000) sites.clear();
      // A loop's first turn has another stack than the rest, and should not earn it a second second.
      const parent = lastFired.get(family);
      const inherited = parent && now() - parent.firedAt < 20 && inputAt < parent.firedAt;
      site = inherited ? { ...parent } : { since: now(), firedAt: null, byUser: afterInput(), family };
      sites.set(key, site);
    }
    return site;
  }

  function callSite() {
    const frames = String(new Error().stack)
      .split("\n")
      .slice(4)
      .filter((frame) => !frame.includes("at async "));
    // Every caller of a `sleep` helper shares the innermost frames, so the family is its caller's line.
    const promise = frames.findIndex((frame) => frame.includes("new Promise"));
    return siteOf(frames.join(), frames.slice(0, promise === 1 ? 4 : 1).join());
  }

  // Decides whether work that this site schedules for `delay` ms from now is waited for.
  function schedule(site, delay, { kind = "timer", lingers = true } = {}) {
    const time = now();
    const rested = site.firedAt === null || time - site.firedAt > 300;
    if (inputAt > site.since && (!site.background || (rested && inputAt > site.firedAt))) {
      Object.assign(site, { since: time, firedAt: null, byUser: rested, background: false });
    }
    const age = time - site.since;
    const lasts = delay + LONGEST;
    let job = null;
    if (site.firedAt === null && !site.background) job = begin(delay > BRIEF ? "pause" : kind, lasts);
    else if (site.background) job = time - inputAt < AFTERMATH && time - site.firedAt > 5 ? begin("pause", lasts) : null;
    else if (age < LOOP && age + delay <= 1.5 * SECOND) job = begin(age + delay > BRIEF ? "pause" : kind, lasts);
    else if (lingers && site.byUser && age + delay < LINGER) job = begin("loop", lasts);
    else site.background = true;
    if (job) job.site = site;
    return job;
  }

  function fired(site, job) {
    site.firedAt = now();
    if (lastFired.size > 5000) lastFired.clear();
    lastFired.set(site.family, site);
    end(job);
  }

  // --- Timers

  function noteDeadline(id, delay) {
    if (delay > BRIEF && now() - Math.max(0, inputAt) < 2 * LONGEST) deadlines.set(id, { at: now() + delay, delay });
    return id;
  }

  // Those that are too long to wait for, but may change the page between one run's picture and another's.
  const longTimers = new Map();
  function noteLong(id, delay) {
    const polls = [...longTimers.values()].some((t) => t.delay === delay && t.at <= now() && t.at > now() - SECOND);
    if (!polls && longTimers.size < 100) longTimers.set(id, { at: now() + delay, delay, byUser: sinceInput() < LONGEST });
    return id;
  }

  function timers(set, clear, ids, { delayOf, repeats = false, lingers = true }) {
    wrap(globalThis, set, (call, args) => {
      const callback = args[0];
      const delay = delayOf(args);
      if (typeof callback !== "function" || delay > SECOND) {
        if (delay <= SECOND && !repeats) begin("pause", delay + AFTERMATH);
        return noteDeadline(delay > SECOND && !repeats ? noteLong(call(), delay) : call(), delay);
      }
      const site = callSite();
      args[0] = function (...given) {
        fired(site, ids.get(id));
        if (repeats) ids.set(id, schedule(site, delay));
        else ids.delete(id);
        return callback.apply(this, given);
      };
      const id = call();
      ids.set(id, schedule(site, delay, { lingers }));
      return site.background ? id : noteDeadline(id, delay);
    });
    wrap(globalThis, clear, (call, args) => {
      const id = typeof args[0] === "string" ? Number(args[0]) : args[0];
      jobs.delete(ids.get(id));
      ids.delete(id);
      if (ids === timeouts) for (const noted of [deadlines, longTimers]) noted.delete(id);
      return call();
    });
  }

  const { setTimeout: nativeTimeout, requestAnimationFrame: nativeFrame } = globalThis;
  const timeouts = new Map();
  const idlers = new Map();
  const asked = (args) => Math.max(0, Number(args[1]) || 0);
  timers("setTimeout", "clearTimeout", timeouts, { delayOf: asked });
  timers("setInterval", "clearInterval", timeouts, { delayOf: asked, repeats: true });
  timers("requestAnimationFrame", "cancelAnimationFrame", new Map(), { delayOf: () => 16, lingers: false });
  timers("requestIdleCallback", "cancelIdleCallback", idlers, { delayOf: () => 50, lingers: false });

  // After input, a headless Chromium may begin no idle period until it draws again, so it is made to draw.
  wrap(globalThis, "requestIdleCallback", (call) => {
    const id = call();
    const nudge = () => idlers.get(id) && nativeFrame(() => nativeTimeout(nudge, AFTERMATH));
    nativeTimeout(nudge, AFTERMATH);
    return id;
  });

  // The app gets a derived promise, so that a rejection which it ignores is still an unhandled one.
  function promised(call, site, delay, kind) {
    const promise = call();
    const job = schedule(site, delay, { kind });
    return promise.finally(() => fired(site, job));
  }

  wrap(globalThis.Scheduler?.prototype, "postTask", (call, args) => {
    const delay = Number(args[1]?.delay) || 0;
    return delay > SECOND ? call() : promised(call, callSite(), delay, "timer");
  });

  // --- Work that the browser does for the page

  const background = [
    [globalThis.Response, "json", "text", "blob", "arrayBuffer", "bytes", "formData"],
    [globalThis.Blob, "text", "arrayBuffer", "bytes"],
    [globalThis.SubtleCrypto, "digest", "encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits"],
    [globalThis.Cache, "put", "match", "add", "addAll"],
    [globalThis.Scheduler, "yield"],
  ];
  for (const [owner, ...names] of background) {
    for (const name of names) wrap(owner?.prototype, name, (call) => promised(call, callSite(), 0, "work"));
  }

  wrap(globalThis.HTMLCanvasElement?.prototype, "toBlob", (call, args) => {
    const [callback, site] = [args[0], callSite()];
    if (typeof callback !== "function") return call();
    args[0] = (blob) => {
      fired(site, job);
      callback(blob);
    };
    call();
    const job = schedule(site, 0, { kind: "work" });
  });

  // Its animations begin some frames later, and are noted then.
  wrap(globalThis.Document?.prototype, "startViewTransition", (call) => {
    begin("animation", BRIEF);
    return call();
  });

  function untilEvent(source, site, ...events) {
    const job = schedule(site, 0, { kind: "work" });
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
        untilEvent(result ?? self, callSite(), ...events);
        return result;
      });
    }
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

  // --- Streams and sockets. What the user set off is busy for a second; what the page opened by itself is not.

  const streams = new WeakMap();
  wrap(ReadableStreamDefaultReader.prototype, "read", (call, _, reader) => {
    if (!streams.has(reader)) streams.set(reader, begin("stream", sinceInput() < LONGEST ? SECOND : 150));
    return call().then((chunk) => {
      if (chunk.done) end(streams.get(reader));
      return chunk;
    });
  });
  for (const name of ["pipeTo", "values", Symbol.asyncIterator]) {
    wrap(ReadableStream.prototype, name, (call) => {
      if (sinceInput() < LONGEST) begin("stream", SECOND);
      return call();
    });
  }

  const byUser = () => sinceInput() < LONGEST && now() - causeAt < AFTERMATH;

  // A connection that the page makes by itself is waited for only until it has been answered.
  function handshake(socket, ...events) {
    const site = siteOf("handshake");
    const job = schedule(site, 0, { kind: "socket", lingers: false });
    if (!job) return;
    job.until = now() + SECOND;
    const answered = () => {
      if (!jobs.has(job)) return;
      fired(site, job);
      begin("socket", AFTERMATH);
    };
    for (const event of events) socket.addEventListener(event, answered, { once: true });
  }

  for (const name of ["WebSocket", "EventSource"]) {
    if (!globalThis[name]) continue;
    const native = globalThis[name];
    globalThis[name] = native.prototype.constructor = new Proxy(native, {
      construct(target, args, subclass) {
        const socket = Reflect.construct(target, args, subclass);
        if (byUser()) begin("socket", SECOND);
        else handshake(socket, "open", "error");
        // A greeting from the server may be what the page answers with its own.
        socket.addEventListener("message", () => afterInput() || (causeAt = now()), { once: true });
        return socket;
      },
    });
  }

  wrap(globalThis.WebSocket?.prototype, "send", (call, _, socket) => {
    if (byUser()) begin("socket", SECOND);
    else if (!afterInput() && now() - causeAt < AFTERMATH) handshake(socket, "message", "close");
    return call();
  });

  // --- Messages, which schedulers such as React's use as a timer of no delay

  function message() {
    const site = siteOf("message");
    fired(site, schedule(site, 0, { lingers: false }));
  }

  const post = MessagePort.prototype.postMessage;
  for (const owner of [MessagePort, globalThis.Worker, globalThis.ServiceWorker, globalThis.BroadcastChannel]) {
    wrap(owner?.prototype, "postMessage", (call) => {
      message();
      if (owner !== MessagePort && byUser()) begin("work", AFTERMATH);
      return call();
    });
  }
  addEventListener("message", message, true);

  // --- Input and loading

  function input(event) {
    // Playwright chooses options and files with events of its own making.
    if (!event.isTrusted && !event.target?.matches?.("select, input")) return;
    // A headless Chromium moves the pointer to the corner by itself when a page has loaded.
    if (event.type === "pointermove" && !event.clientX && !event.clientY) return;
    if (sinceInput() > AFTERMATH) deadlines.clear();
    inputAt = causeAt = now();
  }

  if (globalThis.document) {
    const events = ["pointerdown", "pointerup", "pointermove", "click", "keydown", "keyup", "input", "change", "drop"];
    for (const name of events) addEventListener(name, input, { capture: true, passive: true });
  }

  // Brief colour fades on hover and focus change neither what can be seen nor where it is.
  const COSMETIC = /color|shadow|outline|background|border|fill|stroke|decoration|filter/;
  const animations = new WeakSet();

  function noteAnimations() {
    for (const animation of document.getAnimations()) {
      if (animations.has(animation) || animation.playState !== "running") continue;
      animations.add(animation);
      const length = animation.effect?.getComputedTiming().endTime;
      const left = length - animation.currentTime;
      if (!(left <= SECOND) || (length < BRIEF && COSMETIC.test(animation.transitionProperty ?? ""))) continue;
      const site = siteOf(`animation ${animation.transitionProperty ?? animation.animationName}`);
      const job = schedule(site, left, { kind: "animation", lingers: false });
      if (job) job.until = now() + left + 250;
      for (const event of ["finish", "cancel"]) animation.addEventListener(event, () => fired(site, job));
    }
  }

  // Handlers of `load` are waited for too, unless media or a slow picture holds that event back.
  function loading() {
    const timing = performance.getEntriesByType("navigation")[0];
    if (document.readyState === "complete" || !timing) return null;
    if (!timing.domContentLoadedEventEnd) return "document";
    const held = now() - timing.domContentLoadedEventEnd > SECOND || document.querySelector("audio, video");
    return held ? null : "load";
  }

  // A refresh that leads elsewhere is a timer like any other, counted from the end of loading.
  function refreshing() {
    const [, seconds] = document.querySelector("meta[http-equiv=refresh i]")?.content.match(/^\s*([01])\s*[;,]\s*\S/) ?? [];
    const loaded = seconds && performance.getEntriesByType("navigation")[0]?.loadEventEnd;
    return loaded && now() < loaded + seconds * SECOND + BRIEF;
  }

  // --- The question

  const scripted = !globalThis.matchMedia?.("(scripting: none)").matches;
  const waiting = [];
  let channel;

  // Lets every task that is already queued run first.
  function hop() {
    if (!channel) {
      channel = new MessageChannel();
      channel.port1.onmessage = () => waiting.shift()();
    }
    return new Promise((resolve) => {
      waiting.push(resolve);
      post.call(channel.port2, 0);
    });
  }

  probant.pending = async () => {
    if (!scripted) return [];
    const before = activity;
    await hop();
    await hop();
    if (globalThis.document) noteAnimations();
    expire();
    const kinds = new Set([...jobs].map((job) => job.kind));
    if (activity !== before) kinds.add("work");
    if (globalThis.document && !writtenOff && loading()) kinds.add(loading());
    if (globalThis.document && refreshing()) kinds.add("pause");
    return [...kinds];
  };

  probant.timerDue = () => [...deadlines.values()].some(({ at }) => at > now() && at < now() + BRIEF);
  probant.longTimers = () => [...longTimers.values()].map(({ at, byUser }) => ({ left: at - now(), byUser }));
  probant.longTimerFired = () =>
    [...deadlines.values()].some(({ at, delay }) => delay > SECOND && at <= now() && at > now() - SECOND);

  // A form is sent in a task of its own, so that has to run before anyone can tell that the page is leaving.
  probant.ready = async () => {
    if (scripted) await hop().then(hop);
    return loading() !== "document";
  };

  // What has outlasted a whole wait is not waited for again.
  probant.writeOff = () => {
    for (const job of jobs) if (job.site) job.site.background = true;
    jobs.clear();
    writtenOff = true;
  };
})();
