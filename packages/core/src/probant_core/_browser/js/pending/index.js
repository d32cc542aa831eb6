// Tells Python whether a frame or worker has work still to come. The trackers in this folder wrap whatever schedules
// work, without changing what that work does. Requests are tracked in Python instead.
import { MessageChannel, nativeFrame, nativePostMessage, Promise, Set } from "../natives.js";
import { trackBrowserWork } from "./browser-work.js";
import { trackMessages, trackSockets, trackStreams } from "./channels.js";
import { isRefreshDue, loadingStage, noteAnimations, trackDocument } from "./document.js";
import { hasLongTimerFired, isTimerDue, longTimers, trackTimers } from "./timers.js";
import { schedule } from "./wrap.js";

const scriptsRun = !globalThis.matchMedia?.("(scripting: none)").matches;
/** @type {((value?: unknown) => void)[]} */
const waiting = [];
/** @type {MessageChannel | undefined} */
let channel;
let ignoresLoading = false;

export function trackPendingWork() {
  trackTimers();
  trackBrowserWork();
  trackStreams();
  trackSockets();
  trackMessages();
  if (globalThis.document) trackDocument();
}

/** Resolves once every task that is already queued has run. */
function nextTask() {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => waiting.shift()?.();
  }
  return new Promise((resolve) => {
    waiting.push(resolve);
    nativePostMessage.call(channel?.port2, 0);
  });
}

/** The kinds of work that are pending. */
async function pendingWork() {
  if (!scriptsRun) return [];
  const before = schedule.activity;
  await nextTask();
  await nextTask();
  if (globalThis.document) noteAnimations();
  schedule.expire();
  /** @type {Set<string>} */
  const kinds = new Set([...schedule.jobs].map((job) => job.kind));
  if (schedule.activity !== before) kinds.add("work");
  const stage = globalThis.document && !ignoresLoading && loadingStage();
  if (stage) kinds.add(stage);
  if (globalThis.document && isRefreshDue()) kinds.add("pause");
  return [...kinds];
}

/** Whether the document has been parsed. Queued tasks run first, since a form is sent in a task of its own. */
async function isReady() {
  // By the next call, an animation may be over without its events having been sent.
  if (scriptsRun) await nextTask().then(nextTask).then(noteAnimations);
  return loadingStage() !== "document";
}

/** Stops waiting for what is pending now, which has outlasted a whole wait. */
function ignorePendingWork() {
  schedule.ignoreAll();
  ignoresLoading = true;
}

/** Like `requestAnimationFrame`, but not counted as the page's work. @param {FrameRequestCallback} callback */
const untrackedFrame = (callback) => nativeFrame(callback);

export const pendingApi = {
  pendingWork,
  ignorePendingWork,
  isReady,
  isTimerDue,
  hasLongTimerFired,
  longTimers,
  untrackedFrame,
};
