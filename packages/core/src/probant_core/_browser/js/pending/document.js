// Tracks what only a document has: the user's input, drawing, animations and loading.
import { nativeFrame, now } from "../natives.js";
import { BRIEF, EFFECT_WINDOW, MAX_WAIT, SECOND } from "./job-schedule.js";
import { deadlines } from "./timers.js";
import { schedule, wrap } from "./wrap.js";

const INPUTS = ["pointerdown", "pointerup", "pointermove", "click", "keydown", "keyup", "input", "change", "drop"];
const SCROLL_METHODS = ["scroll", "scrollTo", "scrollBy", "scrollIntoView"];
// Some events come only when the page is drawn: late on a busy machine, and never in a frame that is out of sight.
const DRAW_TIMEOUT = Object.is(globalThis.top, globalThis) ? MAX_WAIT : SECOND;
// Brief colour fades on hover and focus change neither what can be seen nor where it is.
const COSMETIC = /color|shadow|outline|background|border|fill|stroke|decoration|filter/;
const knownAnimations = new WeakSet();
let frameIsRequested = false;

function onInput(/** @type {Event & Partial<Pick<PointerEvent, "clientX" | "clientY">>} */ event) {
  // Playwright chooses options and files with events of its own making.
  if (!event.isTrusted && !(/** @type {Element | null} */ (event.target)?.matches?.("select, input"))) return;
  // A headless Chromium moves the pointer to the corner by itself when a page has loaded.
  if (event.type === "pointermove" && !event.clientX && !event.clientY) return;
  if (schedule.sinceInput() > EFFECT_WINDOW) deadlines.clear();
  schedule.inputAt = schedule.causeAt = now();
}

/** Adds a job for the next frames, with which observers are called and a smooth scroll goes on. */
function untilDrawn() {
  if (frameIsRequested) return;
  const site = schedule.siteOf("drawing");
  const job = schedule.add(site, 0, { kind: "animation", userLoops: false, timeout: DRAW_TIMEOUT });
  frameIsRequested = true;
  nativeFrame(() => {
    frameIsRequested = false;
    nativeFrame(() => nativeFrame(() => schedule.fired(site, job)));
  });
}

export function trackDocument() {
  for (const name of INPUTS) addEventListener(name, onInput, { capture: true, passive: true });
  addEventListener("scroll", untilDrawn, { capture: true, passive: true });
  const needsDrawing = (/** @type {() => unknown} */ call) => {
    untilDrawn();
    return call();
  };
  for (const { prototype } of [IntersectionObserver, ResizeObserver]) wrap(prototype, ["observe"], needsDrawing);
  for (const owner of [globalThis, Element.prototype]) wrap(owner, SCROLL_METHODS, needsDrawing);
}

/** Adds a job for each animation that has started since the last call and ends within a second. */
export function noteAnimations() {
  for (const job of schedule.jobs) if (job.animation?.playState === "paused") schedule.jobs.delete(job);
  for (const animation of /** @type {(CSSTransition & CSSAnimation)[]} */ (document.getAnimations())) {
    if (knownAnimations.has(animation) || animation.playState !== "running") continue;
    knownAnimations.add(animation);
    const length = Number(animation.effect?.getComputedTiming().endTime);
    const left = length - Number(animation.currentTime); // NaN for one that follows a scroll.
    if (!(left <= SECOND) || (length < BRIEF && COSMETIC.test(animation.transitionProperty ?? ""))) continue;
    const site = schedule.siteOf(`animation ${animation.transitionProperty ?? animation.animationName}`);
    const job = schedule.add(site, left, { kind: "animation", userLoops: false, timeout: left + DRAW_TIMEOUT });
    if (job) job.animation = animation;
    for (const event of ["finish", "cancel"]) animation.addEventListener(event, () => schedule.fired(site, job));
  }
}

const navigationTiming = () =>
  /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"))[0];

/** What is still loading. Handlers of `load` are waited for too, unless media or a slow image delays that event. */
export function loadingStage() {
  const timing = navigationTiming();
  if (document.readyState === "complete" || !timing) return null;
  if (!timing.domContentLoadedEventEnd) return "document";
  const delayed = now() - timing.domContentLoadedEventEnd > SECOND || document.querySelector("audio, video");
  return delayed ? null : "load";
}

/** Whether a <meta> refresh is about to lead elsewhere. It is a timer like any other, counted from the load. */
export function isRefreshDue() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content");
  const seconds = content?.match(/^\s*([01])\s*[;,]\s*\S/)?.[1];
  const loadedAt = seconds && navigationTiming()?.loadEventEnd;
  return loadedAt ? now() < loadedAt + Number(seconds) * SECOND + BRIEF : false;
}
