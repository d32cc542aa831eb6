// Every use of Playwright Test's private API. ADR 9 says why each is needed, and a canary test tries each.
"use strict";
const fs = require("node:fs");
const { createRequire } = require("node:module");
const os = require("node:os");
const path = require("node:path");
const { loadPlaywright, requireFromProject, settings } = require("./journal.cjs");

/** @typedef {Record<string, any>} Message The parameters or the result of a call in Playwright's protocol. */
/** @typedef {(params?: Message) => Promise<Message>} Send Makes the call, with other parameters if they are given. */

const INTERCEPTED = Symbol.for("probant.intercepted");

/** Routes every call from Playwright's client to its server through `relay`. Returns false if that was already done.
 * @param {(object: any, method: string, params: Message, send: Send) => Promise<Message>} relay */
function interceptCalls(relay) {
  const connection = Object.getPrototypeOf(Reflect.get(loadPlaywright().chromium, "_connection"));
  if (connection[INTERCEPTED]) return false;
  connection[INTERCEPTED] = true;
  const original = connection.sendMessageToServer;
  if (!original) throw new Error("probant does not know this version of Playwright. Update probant.");
  /** @param {any} object @param {string} method @param {Message} params @param {unknown[]} rest */
  connection.sendMessageToServer = function (object, method, params, ...rest) {
    return relay(object, method, params, (changed = params) => original.call(this, object, method, changed, ...rest));
  };
  return true;
}

/** The public object, such as a Browser, behind a channel in a call's result. @param {any} channel */
const publicObject = (channel) => channel._object;

/** Makes Playwright calls that are not the test's own, and so belong in neither its steps nor its trace.
 * @type {<T>(owner: any, calls: () => Promise<T>) => Promise<T>} */
const unreported = (owner, calls) => owner._wrapApiCall(calls, { internal: true });

/** Whether a test or a group around it may have `.only`. A wrong yes costs one more listing, and nothing worse.
 * @type {(node: any) => boolean} */
const mayBeFocused = (node) => node !== undefined && (node._only !== false || mayBeFocused(node.parent));

/** Puts browsers' profiles and artifacts in `folder`, since a killed worker leaves them behind. Tests keep TMPDIR.
 * @param {string} folder */
function confineBrowserFolders(folder) {
  /** @type {Function} */
  const original = fs.promises.mkdtemp;
  fs.promises.mkdtemp = (prefix, ...rest) => {
    const name = typeof prefix === "string" && path.dirname(prefix) === os.tmpdir() ? path.basename(prefix) : "";
    const isForBrowser = /^playwright(_\w+dev_profile|-artifacts)-$/.test(name);
    return original(isForBrowser ? path.join(folder, name) : prefix, ...rest);
  };
}

/** Whether Playwright has its own build of ffmpeg. Without it, recording video fails every test that opens a page. */
function hasFfmpeg() {
  try {
    let resolver = requireFromProject;
    for (const name of new Set([settings.package, "playwright"])) {
      resolver = createRequire(resolver.resolve(`${name}/package.json`));
    }
    const core = path.dirname(resolver.resolve("playwright-core/package.json"));
    /** @type {Message[]} */
    const builds = JSON.parse(fs.readFileSync(path.join(core, "browsers.json"), "utf8")).browsers;
    const [{ revision, revisionOverrides = {} }] = builds.filter(({ name }) => name === "ffmpeg");
    const special = Object.entries(revisionOverrides).map(([on, at]) => `_${on.replace(/-/g, "_")}_special-${at}`);
    const chromium = loadPlaywright().chromium.executablePath();
    const [, downloads] = chromium.match(/^(.*)[\\/]chromium[\w.]*-\d+[\\/]/) ?? [];
    return [`-${revision}`, ...special].some((suffix) => fs.existsSync(path.join(downloads, `ffmpeg${suffix}`)));
  } catch {
    return true; // In a layout that is not known, Playwright itself will say what it lacks.
  }
}

module.exports = { confineBrowserFolders, hasFfmpeg, interceptCalls, mayBeFocused, publicObject, unreported };
