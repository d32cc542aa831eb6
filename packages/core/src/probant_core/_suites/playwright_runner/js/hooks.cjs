// Sees what the tests ask of Playwright, through every context, whichever fixture made it.
//
// Calls are caught where the client hands them to its server. By then Playwright has merged in the config's options
// and taken the caller's stack, so errors and traces still point at the test's own line.
"use strict";
const { confineBrowserFolders, watchBrowser, watchCall, watchPages } = require("./crashes.cjs");
const { fetchWithHeaders, sendHeadersFrom } = require("./headers.cjs");
const { tellCookies, tellSecrets, watchContext } = require("./watch.cjs");
const { settings, webUrl } = require("./shared.cjs");

const MAKES_A_CONTEXT = new Set(["newContext", "newContextForReuse", "launchPersistentContext"]);
const INSTALLED = Symbol.for("probant.hooks");
const hasHeaders = Object.keys(settings.headers).length > 0;

/** For each browser context and request context: the options that it was made with, and whether it has visited. */
const contexts = new WeakMap();

function installHooks(playwright) {
  const connection = Object.getPrototypeOf(playwright.chromium._connection);
  if (connection[INSTALLED]) return;
  connection[INSTALLED] = true;
  confineBrowserFolders();
  const original = connection.sendMessageToServer;
  if (!original) throw new Error("probant does not know this version of Playwright. Update probant.");
  connection.sendMessageToServer = function (object, method, params, ...rest) {
    const send = (changed = params) => original.call(this, object, method, changed, ...rest);
    return relay(playwright, object, method, params, send);
  };
  for (const name of ["chromium", "firefox", "webkit"]) hookLaunches(playwright[name], name === "chromium");
}

function relay(playwright, object, method, params, send) {
  tellSecrets(params);
  if (method === "goto") return send(onFirstVisit(object.page()?.context(), params));
  if (method === "fetch" && contexts.has(object)) return fetch(object, params, send);
  watchCall(object, method, playwright.test);
  if (method === "launch") return send().then((result) => watchBrowser(result, playwright.test));
  if (method === "close" && contexts.has(object)) return tellCookies(object).then(() => send());
  if (method !== "newRequest" && !MAKES_A_CONTEXT.has(method)) return send();
  return send().then((result) => {
    const made = (result.context ?? result.request)._object;
    if (result.context && !contexts.has(made)) {
      watchContext(made, playwright.test);
      watchPages(made, playwright.test);
    }
    for (const context of result.context ? [made, made.request] : [made]) contexts.set(context, { options: params });
    return result;
  });
}

async function fetch(context, params, send) {
  const request = onFirstVisit(context, params);
  const observed = async (changed) => {
    const result = await send(changed);
    tellSecrets(result.response);
    return result;
  };
  return hasHeaders ? fetchWithHeaders(request, contexts.get(context).options, observed) : observed(request);
}

/** A path replaces the query of a baseURL, so the preview's is put back. It overrides no name. */
function onFirstVisit(context, params) {
  const state = contexts.get(context);
  const url = settings.query && state && !state.visited && webUrl(params.url, state.options.baseURL);
  if (!url || url.origin !== settings.origin) return params;
  state.visited = true;
  const own = url.search.slice(1).split("&");
  const taken = new Set(own.map((pair) => pair.split("=")[0]));
  const added = settings.query.split("&").filter((pair) => !taken.has(pair.split("=")[0]));
  url.search = [...own, ...added].filter(Boolean).join("&");
  return { ...params, url: url.href };
}

function hookLaunches(browserType, isChromium) {
  const program = isChromium && settings.browser ? { executablePath: settings.browser } : undefined;
  if (!hasHeaders && !program) return;
  const optionsAt = { launch: 0, launchPersistentContext: 1, connect: undefined, connectOverCDP: undefined };
  for (const [method, at] of Object.entries(optionsAt)) {
    const original = browserType[method];
    browserType[method] = async function (...args) {
      if (hasHeaders && !isChromium) throw new Error(settings.otherBrowser);
      if (at !== undefined) args[at] = { ...args[at], ...program };
      const opened = await original.apply(this, args);
      const browser = method === "launchPersistentContext" ? opened.browser() : opened;
      if (hasHeaders && browser) await sendHeadersFrom(browser);
      return opened;
    };
  }
}

module.exports = { installHooks };
