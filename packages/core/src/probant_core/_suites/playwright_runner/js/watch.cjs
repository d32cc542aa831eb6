// Notes where each test's pages go, and the credentials that must be kept out of the evidence.
"use strict";
const { quietly, record, webUrl } = require("./shared.cjs");

const COOKIE_WAIT_MS = 1000;
const told = new Set();

function recordOnce(entry) {
  const text = JSON.stringify(entry);
  if (!told.has(text)) record(entry);
  told.add(text);
}

function watchContext(context, test) {
  const note = (type, origin) => {
    let info;
    try {
      info = test.info();
    } catch {
      return; // No test is running, as in a globalSetup.
    }
    if (origin) recordOnce({ type, test: info.testId, retry: info.retry, origin });
  };
  const watchPage = (page) => {
    // Tests may share a page, so where it has been counts for each test that moves it on.
    const origins = new Set();
    const arrived = () => origins.add(webUrl(page.url())?.origin).forEach((origin) => note("visited", origin));
    page.on("framenavigated", (frame) => frame === page.mainFrame() && arrived());
    arrived();
  };
  context.pages().forEach(watchPage);
  context.on("page", watchPage);
  context.on("request", (request) => Object.entries(request.headers()).forEach((pair) => tellHeader(...pair)));
  context.on("response", (response) => {
    // Full headers cost a round trip, so they are fetched only of what tends to change a session.
    if (response.request().method() === "GET" && !response.request().isNavigationRequest()) return;
    quietly(context, () => response.headersArray()).then((headers) => tellSecrets({ headers }), () => {});
  });
  context.on("requestfailed", (request) => {
    if (request.isNavigationRequest()) note("unanswered", webUrl(request.url())?.origin);
  });
}

function tellSecret(kind, value) {
  if (value && typeof value === "string") recordOnce({ type: "secret", kind, value });
}

function tellHeader(name, value) {
  if (/^(proxy-)?authorization$/i.test(name)) tellSecret("authorization", value);
  if (!/^(set-)?cookie$/i.test(name)) return;
  const pairs = String(value).split(";", /^set/i.test(name) ? 1 : undefined);
  for (const pair of pairs) tellSecret("cookie", pair.slice(pair.indexOf("=") + 1).trim());
}

/** Looks through the parameters of any call, or a response. */
function tellSecrets(message) {
  const each = (list) => [list ?? []].flat();
  for (const { name, value } of [...each(message?.headers), ...each(message?.extraHTTPHeaders)]) tellHeader(name, value);
  for (const { value } of [...each(message?.cookies), ...each(message?.storageState?.cookies)]) tellSecret("cookie", value);
  for (const { username, password } of each(message?.httpCredentials)) {
    tellSecret("authorization", `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`);
  }
}

/** One question as a context closes costs far less than asking for each request's full headers. */
function tellCookies(context) {
  return new Promise((done) => {
    const timer = setTimeout(done, COOKIE_WAIT_MS);
    quietly(context, () => context.cookies())
      .then((cookies) => tellSecrets({ cookies }))
      .catch(() => {}) // Its browser has gone.
      .finally(() => done(clearTimeout(timer)));
  });
}

module.exports = { tellCookies, tellSecrets, watchContext };
