// Starts the project's own Playwright, wherever its package manager keeps it.
"use strict";
const path = require("path");
const { fromProject, settings } = require("./shared.cjs");

const manifest = fromProject.resolve(`${settings.package}/package.json`);
require(path.join(path.dirname(manifest), "cli.js"));
