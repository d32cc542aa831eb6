// The list of pending jobs, and the rules for which work is waited for. It knows only a clock, in milliseconds.
// Work that repeats is recognised by its call site: each site gets about a second, and is then background work until
// the user's input starts it afresh.

export const SECOND = 1000; // The longest timer that is waited for, and what a socket message or a stream gets.
export const BRIEF = 400; // No page offers a button for less than this, so even a click in a hurry may wait it out.
const LOOP_LIMIT = 950; // How long a call site may repeat before it looks endless.
export const USER_LOOP_LIMIT = 2400; // How long a loop that the user started may still end in a fault.
export const MAX_WAIT = 3000;
export const EFFECT_WINDOW = 50; // What starts this soon after something is taken to be its effect.
const RESTED_AFTER = 300; // A site that has not fired for this long is not in a running loop.
const MAX_ENTRIES = 5000;

/**
 * A `pause` is a wait longer than BRIEF, which a click may skip. A `loop` is waited for only before the page is left.
 * @typedef {"timer" | "pause" | "loop" | "work" | "animation" | "socket" | "stream"} Kind
 * @typedef {{ kind: Kind, until: number, site?: Site, animation?: Animation }} Job
 * @typedef {{ family: string, since: number, firedAt: number | null, byUser: boolean, background?: boolean }} Site
 */

export class Schedule {
  /** @type {Set<Job>} */
  jobs = new Set();
  /** @type {Map<string, Site>} */
  #sites = new Map();
  /** @type {Map<string, Site>} By family. */
  #lastFired = new Map();
  inputAt = -Infinity;
  /** Counts what has finished, which shows that the page did something between two moments. */
  activity = 0;

  constructor(/** @type {() => number} */ now) {
    this.now = now;
    /** When something last happened that may set off more work. */
    this.causeAt = now();
  }

  hadInput = () => this.inputAt > -Infinity;
  sinceInput = () => this.now() - this.inputAt;
  inputIsRecent = () => this.sinceInput() < MAX_WAIT;
  causeIsRecent = () => this.now() - this.causeAt < EFFECT_WINDOW;

  /** Adds a job that is waited for until it ends, or for `timeout` at most. */
  begin(/** @type {Kind} */ kind, /** @type {number} */ timeout) {
    /** @type {Job} */
    const job = { kind, until: this.now() + timeout };
    if (this.jobs.size > MAX_ENTRIES) this.expire();
    this.jobs.add(job);
    return job;
  }

  end(/** @type {Job | null | undefined} */ job) {
    if (!job || !this.jobs.delete(job) || job.until < this.now()) return;
    this.causeAt = this.now();
    this.activity++;
  }

  expire() {
    for (const job of this.jobs) if (job.until < this.now()) this.jobs.delete(job);
  }

  /** The record of a call site. Sites of one `family` are the same line, reached through different stacks. */
  siteOf(/** @type {string} */ key, family = key) {
    let site = this.#sites.get(key);
    if (site) return site;
    if (this.#sites.size > MAX_ENTRIES) this.#sites.clear();
    // A loop's first turn has another stack than the rest, and must not restart the loop's time limit.
    const parent = this.#lastFired.get(family);
    const inherits = parent?.firedAt != null && this.now() - parent.firedAt < 20 && this.inputAt < parent.firedAt;
    site = inherits ? { ...parent } : { family, since: this.now(), firedAt: null, byUser: this.hadInput() };
    this.#sites.set(key, site);
    return site;
  }

  /**
   * Adds a job for work that a site schedules for `delay` from now. Returns null if it is not to be waited for.
   * @param {Site} site
   * @param {number} delay
   * @param {{ kind?: Kind, timeout?: number, loopLimit?: number, userLoops?: boolean }} options
   *   With `userLoops`, a loop that the user started is followed past `loopLimit`.
   */
  add(site, delay, { kind = "timer", timeout = delay + MAX_WAIT, loopLimit = LOOP_LIMIT, userLoops = true } = {}) {
    const time = this.now();
    const firedAt = site.firedAt ?? -Infinity;
    const rested = time - firedAt > RESTED_AFTER;
    if (this.inputAt > site.since && (!site.background || (rested && this.inputAt > firedAt))) {
      Object.assign(site, { since: time, firedAt: null, byUser: rested, background: false });
    }
    const age = time - site.since;
    const end = age + delay;
    const begin = (/** @type {Kind} */ as) => Object.assign(this.begin(as, timeout), { site });
    if (site.background) return time - this.inputAt < EFFECT_WINDOW && time - firedAt > 5 ? begin("pause") : null;
    if (site.firedAt === null) return begin(delay > BRIEF ? "pause" : kind);
    if (age < loopLimit && end <= Math.max(loopLimit, 1.5 * SECOND)) return begin(end > BRIEF ? "pause" : kind);
    if (userLoops && site.byUser && end < USER_LOOP_LIMIT) return begin("loop");
    site.background = true;
    return null;
  }

  /** Notes that a site's work has run, and ends its job. */
  fired(/** @type {Site} */ site, /** @type {Job | null | undefined} */ job) {
    site.firedAt = this.now();
    if (this.#lastFired.size > MAX_ENTRIES) this.#lastFired.clear();
    this.#lastFired.set(site.family, site);
    this.end(job);
  }

  /** Drops every job, and makes its site background work. */
  ignoreAll() {
    for (const job of this.jobs) if (job.site) job.site.background = true;
    this.jobs.clear();
  }
}
