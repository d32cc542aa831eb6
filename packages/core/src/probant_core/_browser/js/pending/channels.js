// Tracks streams, sockets and messages. What the user set off is busy for a second; what the page opened is not.
import { now, Proxy, Reflect } from "../natives.js";
import { EFFECT_WINDOW, SECOND, USER_LOOP_LIMIT } from "./job-schedule.js";
import { schedule, wrap } from "./wrap.js";

const causedByUser = () => schedule.inputIsRecent() && schedule.causeIsRecent();

export function trackStreams() {
  const jobs = new WeakMap();
  wrap(ReadableStreamDefaultReader.prototype, ["read"], (call, _, reader) => {
    if (!jobs.has(reader)) jobs.set(reader, schedule.begin("stream", schedule.inputIsRecent() ? SECOND : 150));
    return call().then((/** @type {{ done: boolean }} */ chunk) => {
      if (chunk.done) schedule.end(jobs.get(reader));
      return chunk;
    });
  });
  wrap(ReadableStream.prototype, ["pipeTo", "values", Symbol.asyncIterator], (call) => {
    if (schedule.inputIsRecent()) schedule.begin("stream", SECOND);
    return call();
  });
}

/** Waits for what the page does with a socket by itself, but only until one of these events answers it. */
function untilAnswered(/** @type {EventTarget} */ socket, /** @type {string[]} */ events) {
  const site = schedule.siteOf("handshake");
  const job = schedule.add(site, 0, { kind: "socket", userLoops: false, timeout: SECOND });
  if (!job) return;
  const answered = () => {
    if (!schedule.jobs.has(job)) return;
    schedule.fired(site, job);
    schedule.begin("socket", EFFECT_WINDOW);
  };
  for (const event of events) socket.addEventListener(event, answered, { once: true });
}

/** A greeting from the server may be what the page answers with its own. */
function onFirstMessage() {
  if (!schedule.hadInput()) schedule.causeAt = now();
}

export function trackSockets() {
  for (const name of ["WebSocket", "EventSource"]) {
    const native = Reflect.get(globalThis, name);
    if (!native) continue;
    const tracked = new Proxy(native, {
      construct(target, args, subclass) {
        const socket = Reflect.construct(target, args, subclass);
        if (causedByUser()) schedule.begin("socket", SECOND);
        else untilAnswered(socket, ["open", "error"]);
        socket.addEventListener("message", onFirstMessage, { once: true });
        return socket;
      },
    });
    native.prototype.constructor = tracked;
    Reflect.set(globalThis, name, tracked);
  }
  wrap(globalThis.WebSocket?.prototype, ["send"], (call, _, socket) => {
    if (causedByUser()) schedule.begin("socket", SECOND);
    else if (!schedule.hadInput() && schedule.causeIsRecent()) untilAnswered(socket, ["message", "close"]);
    return call();
  });
}

// Schedulers such as React's use a message as a timer of no delay. A long render goes on from one to the next with no
// gap, while an animation's few messages seldom fall within a call of `pendingWork`.
function noteMessage() {
  const site = schedule.siteOf("message");
  schedule.fired(site, schedule.add(site, 0, { userLoops: false, loopLimit: USER_LOOP_LIMIT }));
}

export function trackMessages() {
  for (const owner of [MessagePort, globalThis.Worker, globalThis.ServiceWorker, globalThis.BroadcastChannel]) {
    wrap(owner?.prototype, ["postMessage"], (call) => {
      noteMessage();
      if (owner !== MessagePort && causedByUser()) schedule.begin("work", EFFECT_WINDOW);
      return call();
    });
  }
  addEventListener("message", noteMessage, true);
}
