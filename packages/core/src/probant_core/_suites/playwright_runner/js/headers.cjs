// Sends the run's headers to the preview's origin and to no other, on each hop of a redirect.
"use strict";
const { quietly, settings, webUrl } = require("./shared.cjs");

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const NO_BODY = { postData: undefined, jsonData: undefined, formData: undefined, multipartData: undefined };

const without = (headers, names) => headers.filter(({ name }) => !names.test(name));

function withOurs(headers) {
  const ours = Object.entries(settings.headers).map(([name, value]) => ({ name, value }));
  return [...headers.filter(({ name }) => !Object.hasOwn(settings.headers, name.toLowerCase())), ...ours];
}

/** Playwright's routes see only the first hop, so requests are caught on the browser itself. */
function sendHeadersFrom(browser) {
  return quietly(browser, async () => {
    const session = await browser.newBrowserCDPSession();
    session.on("Fetch.requestPaused", ({ requestId, request }) => {
      const own = Object.entries(request.headers).map(([name, value]) => ({ name, value }));
      const headers = webUrl(request.url)?.origin === settings.origin ? withOurs(own) : undefined;
      // The page may have dropped the request by now.
      quietly(session, () => session.send("Fetch.continueRequest", { requestId, headers })).catch(() => {});
    });
    await session.send("Fetch.enable", { patterns: [{ urlPattern: `${settings.origin}/*` }] });
  });
}

/** A request context would carry the headers along a redirect, so each hop is made here. */
async function fetchWithHeaders(params, options, send) {
  const limit = params.maxRedirects ?? options.maxRedirects ?? 20;
  let request = { ...params, headers: params.headers ?? [], maxRedirects: 0 };
  for (let hops = 0; ; hops++) {
    const url = webUrl(request.url, options.baseURL);
    const result = await send(url?.origin === settings.origin ? { ...request, headers: withOurs(request.headers) } : request);
    const { status, headers } = result.response;
    const location = REDIRECTS.has(status) && headers.find(({ name }) => name.toLowerCase() === "location");
    const next = location && webUrl(location.value, url);
    if (!next || limit === 0) return result;
    if (hops === limit) throw new Error("Max redirect count exceeded");
    request = redirected(request, status, next, next.origin === url.origin);
  }
}

function redirected(request, status, url, sameOrigin) {
  const method = (request.method ?? "GET").toUpperCase();
  const headers = without(request.headers, sameOrigin ? /^cookie$/i : /^(cookie|authorization|host)$/i);
  const next = { ...request, url: url.href, params: undefined, encodedParams: undefined, headers };
  const becomesGet = status === 303 ? method !== "HEAD" : status <= 302 && method === "POST";
  return becomesGet ? { ...next, ...NO_BODY, method: "GET", headers: without(headers, /^content-/i) } : next;
}

module.exports = { fetchWithHeaders, sendHeadersFrom };
