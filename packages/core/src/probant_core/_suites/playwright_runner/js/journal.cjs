// The two files between probant and Playwright: settings in, and a journal out. `_suites/journal.py` has its schema.
"use strict";
const fs = require("node:fs");
const { createRequire } = require("node:module");

/** @type {Record<string, any>} Written by `_suites/launch.py` and `../framework.py`. */
const settings = JSON.parse(fs.readFileSync(String(process.env.PROBANT_SUITE_SETTINGS), "utf8"));
const requireFromProject = createRequire(settings.resolve_from);
const recorded = new Set();

/** @returns {typeof import("@playwright/test")} The project's own copy. */
function loadPlaywright() {
  return requireFromProject(settings.package === "playwright" ? "playwright/test" : settings.package);
}

/** Adds an event in one write, since the runner and its workers share the file.
 * @param {string} type @param {object} [fields] */
function record(type, fields) {
  fs.appendFileSync(settings.journal, `${JSON.stringify({ type, ...fields })}\n`);
}

/** Adds an event unless this process already has, which keeps the journal small.
 * @param {string} type @param {object} fields */
function recordOnce(type, fields) {
  const key = JSON.stringify([type, fields]);
  if (!recorded.has(key)) record(type, fields);
  recorded.add(key);
}

module.exports = { loadPlaywright, record, recordOnce, requireFromProject, settings };
