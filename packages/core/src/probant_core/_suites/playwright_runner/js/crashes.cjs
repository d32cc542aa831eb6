// Notes a browser or a page that goes down under a test, which Playwright would report as that test's failure.
"use strict";
const fs = require("fs");
const os = require("os");
const path = require("path");
const { record, settings } = require("./shared.cjs");

const closing = new WeakSet();
const crashed = new WeakSet();

function note(test) {
  let info;
  try {
    info = test.info();
  } catch {
    return; // No test is running.
  }
  record({ type: "crashed", test: info.testId, retry: info.retry });
}

/** Sees each call. A browser that went down between two tests is met by the next. */
function watchCall(object, method, test) {
  if (method === "close") closing.add(object);
  else if (crashed.has(object)) note(test);
}

/** Takes the result of a launch, and hands it on. */
function watchBrowser(result, test) {
  const browser = result.browser._object;
  browser.on("disconnected", () => {
    if (closing.has(browser)) return;
    crashed.add(browser);
    note(test);
  });
  return result;
}

function watchPages(context, test) {
  const watchPage = (page) => page.on("crash", () => note(test));
  context.pages().forEach(watchPage);
  context.on("page", watchPage);
}

/** A worker that is killed leaves its browser's folders, so they go in one that probant removes. Tests keep TMPDIR. */
function confineBrowserFolders() {
  const original = fs.promises.mkdtemp;
  fs.promises.mkdtemp = function (prefix, ...rest) {
    const name = typeof prefix === "string" && path.dirname(prefix) === os.tmpdir() ? path.basename(prefix) : "";
    const ours = /^playwright(_\w+dev_profile|-artifacts)-$/.test(name);
    return original.call(this, ours ? path.join(path.dirname(settings.journal), name) : prefix, ...rest);
  };
}

module.exports = { confineBrowserFolders, watchBrowser, watchCall, watchPages };
