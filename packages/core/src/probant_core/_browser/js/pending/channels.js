// Streams, sockets and messages. What the user set off is busy for a second; what the page opened by itself is not.

const streams = new WeakMap();
wrap(ReadableStreamDefaultReader.prototype, "read", (call, _, reader) => {
  if (!streams.has(reader)) streams.set(reader, begin("stream", sinceInput() < LONGEST ? SECOND : 150));
  return call().then((chunk) => {
    if (chunk.done) end(streams.get(reader));
    return chunk;
  });
});
for (const name of ["pipeTo", "values", Symbol.asyncIterator]) {
  wrap(ReadableStream.prototype, name, (call) => {
    if (sinceInput() < LONGEST) begin("stream", SECOND);
    return call();
  });
}

const byUser = () => sinceInput() < LONGEST && now() - causeAt < AFTERMATH;

// A connection that the page makes by itself is waited for only until it has been answered.
function handshake(socket, ...events) {
  const site = siteOf("handshake");
  const job = schedule(site, 0, { kind: "socket", lingers: false });
  if (!job) return;
  job.until = now() + SECOND;
  const answered = () => {
    if (!jobs.has(job)) return;
    fired(site, job);
    begin("socket", AFTERMATH);
  };
  for (const event of events) socket.addEventListener(event, answered, { once: true });
}

for (const name of ["WebSocket", "EventSource"]) {
  if (!globalThis[name]) continue;
  const native = globalThis[name];
  globalThis[name] = native.prototype.constructor = new Proxy(native, {
    construct(target, args, subclass) {
      const socket = Reflect.construct(target, args, subclass);
      if (byUser()) begin("socket", SECOND);
      else handshake(socket, "open", "error");
      // A greeting from the server may be what the page answers with its own.
      socket.addEventListener("message", () => afterInput() || (causeAt = now()), { once: true });
      return socket;
    },
  });
}

wrap(globalThis.WebSocket?.prototype, "send", (call, _, socket) => {
  if (byUser()) begin("socket", SECOND);
  else if (!afterInput() && now() - causeAt < AFTERMATH) handshake(socket, "message", "close");
  return call();
});

// --- Messages, which schedulers such as React's use as a timer of no delay

// A long render goes on from one to the next with no gap, while an animation's few are seldom met by a question.
function message() {
  const site = siteOf("message");
  fired(site, schedule(site, 0, { lingers: false, loops: LINGER }));
}

const post = MessagePort.prototype.postMessage;
for (const owner of [MessagePort, globalThis.Worker, globalThis.ServiceWorker, globalThis.BroadcastChannel]) {
  wrap(owner?.prototype, "postMessage", (call) => {
    message();
    if (owner !== MessagePort && byUser()) begin("work", AFTERMATH);
    return call();
  });
}
addEventListener("message", message, true);
