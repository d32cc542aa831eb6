// What probant has asked for, and the journal in which the runner and its workers answer.
"use strict";
const fs = require("fs");
const { createRequire } = require("module");

const settings = JSON.parse(fs.readFileSync(process.env.PROBANT_SUITE_SETTINGS, "utf8"));
const fromProject = createRequire(settings.resolveFrom);

function record(entry) {
  fs.appendFileSync(settings.journal, `${JSON.stringify(entry)}\n`);
}

/** The URL if it is an http or https one, else undefined. */
function webUrl(text, base) {
  try {
    const url = new URL(text, base || undefined);
    return /^https?:$/.test(url.protocol) ? url : undefined;
  } catch {
    return undefined;
  }
}

/** Makes Playwright calls that are not the test's own, and so belong in neither its steps nor its trace. */
function quietly(owner, calls) {
  return owner._wrapApiCall(calls, { internal: true });
}

module.exports = { fromProject, quietly, record, settings, webUrl };
