// What probant asks.

const scripted = !globalThis.matchMedia?.("(scripting: none)").matches;
const waiting = [];
let channel;

// Lets every task that is already queued run first.
function hop() {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => waiting.shift()();
  }
  return new Promise((resolve) => {
    waiting.push(resolve);
    post.call(channel.port2, 0);
  });
}

probant.pending = async () => {
  if (!scripted) return [];
  const before = activity;
  await hop();
  await hop();
  if (globalThis.document) noteAnimations();
  expire();
  const kinds = new Set([...jobs].map((job) => job.kind));
  if (activity !== before) kinds.add("work");
  if (globalThis.document && !writtenOff && loading()) kinds.add(loading());
  if (globalThis.document && refreshing()) kinds.add("pause");
  return [...kinds];
};

probant.nativeFrame = (callback) => nativeFrame(callback);
probant.timerDue = () => [...deadlines.values()].some(({ at }) => at > now() && at < now() + BRIEF);
probant.longTimers = () => [...longTimers.values()].map(({ at, byUser }) => ({ left: at - now(), byUser }));
probant.longTimerFired = () =>
  [...deadlines.values()].some(({ at, delay }) => delay > SECOND && at <= now() && at > now() - SECOND);

// A form is sent in a task of its own, so that has to run before anyone can tell that the page is leaving.
probant.ready = async () => {
  if (scripted) await hop().then(hop).then(noteAnimations); // By the next question, one may be over but not yet told.
  return loading() !== "document";
};

// What has outlasted a whole wait is not waited for again.
probant.writeOff = () => {
  for (const job of jobs) if (job.site) job.site.background = true;
  jobs.clear();
  writtenOff = true;
};
