// The user's input, drawing, animations and loading.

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

// Some events come only when the page is drawn: late on a busy machine, and never in a frame that is out of sight.
const UNTIL_DRAWN = globalThis.top === globalThis ? LONGEST : SECOND;
let frameIsAsked = false;

// Observers are told, and a smooth scroll goes on, with the next frames.
function untilDrawn() {
  if (frameIsAsked) return;
  const site = siteOf("drawing");
  const job = schedule(site, 0, { kind: "animation", lingers: false, lasts: UNTIL_DRAWN });
  frameIsAsked = true;
  nativeFrame(() => {
    frameIsAsked = false;
    nativeFrame(() => nativeFrame(() => fired(site, job)));
  });
}

if (globalThis.document) {
  addEventListener("scroll", untilDrawn, { capture: true, passive: true });
  const scrolls = ["scroll", "scrollTo", "scrollBy", "scrollIntoView"];
  const observers = [IntersectionObserver, ResizeObserver].map(({ prototype }) => [prototype, "observe"]);
  for (const [owner, ...names] of [...observers, [globalThis, ...scrolls], [Element.prototype, ...scrolls]]) {
    for (const name of names) wrap(owner, name, (call) => (untilDrawn(), call()));
  }
}

// Brief colour fades on hover and focus change neither what can be seen nor where it is.
const COSMETIC = /color|shadow|outline|background|border|fill|stroke|decoration|filter/;
const animations = new WeakSet();

function noteAnimations() {
  for (const job of jobs) if (job.animation?.playState === "paused") jobs.delete(job);
  for (const animation of document.getAnimations()) {
    if (animations.has(animation) || animation.playState !== "running") continue;
    animations.add(animation);
    const length = animation.effect?.getComputedTiming().endTime;
    const left = length - animation.currentTime;
    if (!(left <= SECOND) || (length < BRIEF && COSMETIC.test(animation.transitionProperty ?? ""))) continue;
    const site = siteOf(`animation ${animation.transitionProperty ?? animation.animationName}`);
    const job = schedule(site, left, { kind: "animation", lingers: false, lasts: left + UNTIL_DRAWN });
    if (job) job.animation = animation;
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
