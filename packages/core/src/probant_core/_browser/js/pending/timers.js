// Tracks timers, animation frames and idle callbacks.
import { now } from "../natives.js";
import { BRIEF, EFFECT_WINDOW, MAX_WAIT, SECOND } from "./job-schedule.js";
import { callSite, drawUntilDone, schedule, wrap } from "./wrap.js";

/** @typedef {Map<number, import("./job-schedule.js").Job | null>} JobsById */

/** @type {Map<number, { at: number, delay: number }>} The timers, brief ones aside, set by the last input or load. */
export const deadlines = new Map();
/** @type {Map<number, { at: number, delay: number, byUser: boolean }>} Too long to wait for, but may alter a picture. */
const long = new Map();
/** @type {JobsById} Timeouts and intervals share their ids. */
const timeouts = new Map();

const justFired = (/** @type {number} */ at) => at <= now() && at > now() - SECOND;

export const isTimerDue = () => [...deadlines.values()].some(({ at }) => at > now() && at < now() + BRIEF);
export const hasLongTimerFired = () => [...deadlines.values()].some(({ at, delay }) => delay > SECOND && justFired(at));
export const longTimers = () => [...long.values()].map(({ at, byUser }) => ({ left: at - now(), byUser }));

function noteDeadline(/** @type {number} */ id, /** @type {number} */ delay) {
  const sinceInputOrLoad = now() - Math.max(0, schedule.inputAt);
  if (delay > BRIEF && sinceInputOrLoad < 2 * MAX_WAIT) deadlines.set(id, { at: now() + delay, delay });
}

function noteLongTimer(/** @type {number} */ id, /** @type {number} */ delay) {
  const isPoll = [...long.values()].some((timer) => timer.delay === delay && justFired(timer.at));
  if (!isPoll && long.size < 100) long.set(id, { at: now() + delay, delay, byUser: schedule.inputIsRecent() });
}

/**
 * Wraps the functions that set and clear one kind of timer. A kind that takes no delay is given a `fixedDelay`.
 * @type {(set: string, clear: string, jobs: JobsById, options?: { fixedDelay?: number, repeats?: boolean }) => void}
 */
function trackTimer(set, clear, jobs, { fixedDelay, repeats = false } = {}) {
  wrap(globalThis, [set], (call, args) => {
    const callback = args[0];
    const delay = fixedDelay ?? Math.max(0, Number(args[1]) || 0);
    if (typeof callback !== "function" || delay > SECOND) {
      if (delay <= SECOND && !repeats) schedule.begin("pause", delay + EFFECT_WINDOW);
      const id = call();
      if (delay > SECOND && !repeats) noteLongTimer(id, delay);
      noteDeadline(id, delay);
      return id;
    }
    const site = callSite();
    args[0] = function (/** @type {unknown[]} */ ...given) {
      schedule.fired(site, jobs.get(id));
      if (repeats) jobs.set(id, schedule.add(site, delay));
      else jobs.delete(id);
      return callback.apply(this, given);
    };
    const id = call();
    jobs.set(id, schedule.add(site, delay, { userLoops: fixedDelay === undefined }));
    if (!site.background) noteDeadline(id, delay);
    return id;
  });
  wrap(globalThis, [clear], (call, args) => {
    const id = typeof args[0] === "string" ? Number(args[0]) : args[0];
    const job = jobs.get(id);
    if (job) schedule.jobs.delete(job);
    jobs.delete(id);
    if (jobs === timeouts) for (const noted of [deadlines, long]) noted.delete(id);
    return call();
  });
}

export function trackTimers() {
  const idleCallbacks = new Map();
  trackTimer("setTimeout", "clearTimeout", timeouts);
  trackTimer("setInterval", "clearInterval", timeouts, { repeats: true });
  trackTimer("requestAnimationFrame", "cancelAnimationFrame", new Map(), { fixedDelay: 16 });
  trackTimer("requestIdleCallback", "cancelIdleCallback", idleCallbacks, { fixedDelay: 50 });
  wrap(globalThis, ["requestIdleCallback"], (call) => {
    const id = call();
    drawUntilDone(idleCallbacks.get(id));
    return id;
  });
}
