// The files of this folder share one scope (see scripts.py). They run before the app in every frame, and in workers, and
// answer one question: is anything still to come? They wrap what schedules work, without changing what that work does.
// Requests are not tracked here, but by traffic.py.
//
// This one keeps the list of jobs. Work that repeats is told apart by its call site: each site gets about a second, and
// is then background until the user's input starts it afresh.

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
function schedule(site, delay, { kind = "timer", lingers = true, lasts = delay + LONGEST, loops = LOOP } = {}) {
  const time = now();
  const rested = site.firedAt === null || time - site.firedAt > 300;
  if (inputAt > site.since && (!site.background || (rested && inputAt > site.firedAt))) {
    Object.assign(site, { since: time, firedAt: null, byUser: rested, background: false });
  }
  const age = time - site.since;
  let job = null;
  if (site.firedAt === null && !site.background) job = begin(delay > BRIEF ? "pause" : kind, lasts);
  else if (site.background) job = time - inputAt < AFTERMATH && time - site.firedAt > 5 ? begin("pause", lasts) : null;
  else if (age < loops && age + delay <= Math.max(loops, 1.5 * SECOND)) job = begin(age + delay > BRIEF ? "pause" : kind, lasts);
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
