// Starts the project's own Playwright, wherever its package manager keeps it.
"use strict";
const path = require("node:path");
const { requireFromProject, settings } = require("./journal.cjs");

const manifest = requireFromProject.resolve(`${settings.package}/package.json`);
require(path.join(path.dirname(manifest), "cli.js"));
