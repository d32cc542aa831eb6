// What the trackers share: this frame's schedule, and the means to wrap a built-in and to tell who called it.
import { Error, nativeFrame, nativeTimeout, now, Proxy, Reflect } from "../natives.js";
import { EFFECT_WINDOW, Schedule } from "./job-schedule.js";

export const schedule = new Schedule(now);

/**
 * Routes calls of these methods, where they exist, through `around`. A proxy keeps them looking native.
 * @type {(owner: any, names: PropertyKey[], around: (call: () => any, args: any[], self: any) => unknown) => void}
 */
export function wrap(owner, names, around) {
  for (const name of names) {
    if (typeof owner?.[name] !== "function") continue;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) => around(() => Reflect.apply(native, self, args), args, self),
    });
  }
}

// The lines of a stack that are not the app's: the message, `callSite`, an `around` and the proxy's `apply`.
const OWN_LINES = 4;

/** The app's call site. Call it straight from the `around` given to `wrap`, since it counts stack frames. */
export function callSite() {
  const lines = String(new Error().stack).split("\n");
  const frames = lines.slice(OWN_LINES).filter((frame) => !frame.includes("at async "));
  // Every caller of a `sleep` helper shares the innermost frames, so the family is its caller's line.
  const promise = frames.findIndex((frame) => frame.includes("new Promise"));
  return schedule.siteOf(frames.join(), frames.slice(0, promise === 1 ? 4 : 1).join());
}

/** Makes the page draw until the job ends. After input, a headless Chromium may begin no idle period until it draws. */
export function drawUntilDone(/** @type {import("./job-schedule.js").Job | null | undefined} */ job) {
  const draw = () => {
    if (job && schedule.jobs.has(job) && job.until > now()) nativeFrame(() => nativeTimeout(draw, EFFECT_WINDOW));
  };
  if (typeof nativeFrame === "function") nativeTimeout(draw, EFFECT_WINDOW);
}
