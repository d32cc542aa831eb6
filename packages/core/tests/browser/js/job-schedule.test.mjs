import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { Schedule } from "../../../src/probant_core/_browser/js/pending/job-schedule.js";

let time;
let schedule;

beforeEach(() => {
  time = 10_000;
  schedule = new Schedule(() => time);
});

function input() {
  time += 1;
  schedule.inputAt = time;
}

/** Runs a timer that sets itself again, until it is no longer waited for. Returns the kind of each turn's job. */
function loop(site, delay, options) {
  const kinds = [];
  for (;;) {
    const job = schedule.add(site, delay, options);
    time += delay;
    schedule.fired(site, job);
    if (!job) return kinds;
    kinds.push(job.kind);
  }
}

const times = (count, kind) => Array(count).fill(kind);

test("a timer of up to 400 ms is brief, and a longer one is a pause", () => {
  assert.equal(schedule.add(schedule.siteOf("a"), 400).kind, "timer");
  assert.equal(schedule.add(schedule.siteOf("b"), 401).kind, "pause");
});

test("a job is pending until it fires, which counts as activity", () => {
  const site = schedule.siteOf("a");
  const job = schedule.add(site, 100);
  assert.deepEqual([...schedule.jobs], [job]);
  time += 100;
  schedule.fired(site, job);
  assert.deepEqual([schedule.jobs.size, schedule.activity, schedule.causeIsRecent()], [0, 1, true]);
});

test("a job that never fires expires three seconds after it was due", () => {
  schedule.add(schedule.siteOf("a"), 100);
  time += 3100;
  schedule.expire();
  assert.equal(schedule.jobs.size, 1);
  time += 1;
  schedule.expire();
  assert.equal(schedule.jobs.size, 0);
});

test("a job that ends after its timeout is no activity", () => {
  const job = schedule.begin("socket", 50);
  time += 51;
  schedule.end(job);
  assert.deepEqual([schedule.jobs.size, schedule.activity], [0, 0]);
});

test("a loop that the page started is waited for during one second", () => {
  assert.deepEqual(loop(schedule.siteOf("poll"), 100), [...times(4, "timer"), ...times(6, "pause")]);
});

test("a clock is waited for once", () => {
  assert.deepEqual(loop(schedule.siteOf("clock"), 1000), ["pause"]);
});

test("a loop that the user started is followed until 2.4 seconds", () => {
  input();
  assert.deepEqual(loop(schedule.siteOf("countdown"), 500), ["pause", "pause", "loop", "loop"]);
});

test("unless its kind of work is never followed", () => {
  input();
  assert.deepEqual(loop(schedule.siteOf("frames"), 500, { userLoops: false }), ["pause", "pause"]);
});

test("input starts a background site afresh once it has rested", () => {
  const site = schedule.siteOf("debounce");
  loop(site, 100);
  time += 301;
  input();
  assert.equal(schedule.add(site, 100).kind, "timer");
});

test("a background site that is still running is waited for only right after input", () => {
  const site = schedule.siteOf("poll");
  loop(site, 100);
  time += 10;
  input();
  assert.equal(schedule.add(site, 100).kind, "pause");
  time += 50;
  assert.equal(schedule.add(site, 100), null);
});

test("a loop does not earn more time by continuing under another stack", () => {
  loop(schedule.siteOf("first turn", "line 7"), 100);
  assert.equal(schedule.add(schedule.siteOf("later turns", "line 7"), 100), null);
  assert.equal(schedule.add(schedule.siteOf("unrelated", "line 9"), 100).kind, "timer");
});

test("what has been ignored is not waited for again", () => {
  const site = schedule.siteOf("a");
  schedule.add(site, 100);
  schedule.ignoreAll();
  assert.equal(schedule.jobs.size, 0);
  assert.equal(schedule.add(site, 100), null);
});
