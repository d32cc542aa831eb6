// Timers, animation frames and scheduled tasks.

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
function drawUntilDone(job) {
  const nudge = () => jobs.has(job) && job.until > now() && nativeFrame(() => nativeTimeout(nudge, AFTERMATH));
  if (nativeFrame) nativeTimeout(nudge, AFTERMATH);
}

wrap(globalThis, "requestIdleCallback", (call) => {
  const id = call();
  drawUntilDone(idlers.get(id));
  return id;
});

// The app gets a derived promise, so that a rejection which it ignores is still an unhandled one.
function promised(call, site, delay, kind, { whenIdle = false, lasts } = {}) {
  const promise = call();
  const job = schedule(site, delay, { kind, lasts });
  if (whenIdle) drawUntilDone(job);
  return promise.finally(() => fired(site, job));
}

wrap(globalThis.Scheduler?.prototype, "postTask", (call, args) => {
  const delay = Number(args[1]?.delay) || 0;
  return delay > SECOND ? call() : promised(call, callSite(), delay, "timer");
});
