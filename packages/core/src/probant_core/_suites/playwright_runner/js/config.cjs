// Turns the project's config into the one that probant runs. The runner and each worker load it.
"use strict";
const fs = require("fs");
const path = require("path");
const { createRequire } = require("module");
const { installHooks } = require("./hooks.cjs");
const { mainBaseURL, rebase, serversToKeep } = require("./preview.cjs");
const { fromProject, record, settings } = require("./shared.cjs");

const WRAPPERS = /\.probant-\d+\.config\.\w+$/;

function wrap(exported) {
  const config = exported?.default ?? exported;
  if (config instanceof Promise) return config.then(wrap);
  if (!config || typeof config !== "object") throw new Error("The config file must export one object.");
  const main = mainBaseURL(config);
  const playwright = fromProject(settings.package === "playwright" ? "playwright/test" : settings.package);
  const leading = settings.running && process.env.TEST_WORKER_INDEX === undefined;
  const webServer = leading ? serversToKeep(config, main) : [];
  const video = settings.video !== "off" && hasFfmpeg(playwright);
  if (leading && settings.video !== "off" && !video) record({ type: "no-ffmpeg" });
  if (settings.running) installHooks(playwright);

  const adapt = (own, inherited) => {
    const use = { ...inherited.use, ...own.use };
    return {
      ...own,
      testIgnore: [own.testIgnore ?? inherited.testIgnore ?? [], WRAPPERS].flat(),
      use: {
        ...own.use,
        baseURL: rebase(use.baseURL, main),
        screenshot: withMode(use.screenshot, settings.screenshot),
        trace: withMode(use.trace, settings.trace),
        video: withMode(use.video, video ? settings.video : "off"),
      },
    };
  };
  const wrapped = {
    ...adapt(config, {}),
    projects: config.projects?.map((project) => adapt(project, config)),
    webServer: webServer.length ? webServer : undefined,
    reporter: [["list"], [path.join(__dirname, "reporter.cjs")]],
    forbidOnly: settings.running && Boolean(config.forbidOnly),
    captureGitInfo: { commit: false, diff: false },
    preserveOutput: "always",
    updateSnapshots: "none",
  };
  if (!wrapped.projects) delete wrapped.projects;
  return wrapped;
}

/** Keeps the project's other choices, such as the size of a video. */
function withMode(option, mode) {
  return option && typeof option === "object" ? { ...option, mode } : mode;
}

/** Playwright takes only its own build of ffmpeg, and without it fails every test that opens a page. */
function hasFfmpeg(playwright) {
  try {
    let resolver = fromProject;
    for (const name of new Set([settings.package, "playwright"])) {
      resolver = createRequire(resolver.resolve(`${name}/package.json`));
    }
    const core = path.dirname(resolver.resolve("playwright-core/package.json"));
    const { browsers } = JSON.parse(fs.readFileSync(path.join(core, "browsers.json"), "utf8"));
    const { revision, revisionOverrides = {} } = browsers.find(({ name }) => name === "ffmpeg");
    const special = Object.entries(revisionOverrides).map(([os, at]) => `ffmpeg_${os.replace(/-/g, "_")}_special-${at}`);
    const [, downloads] = playwright.chromium.executablePath().match(/^(.*)[\\/]chromium[\w.]*-\d+[\\/]/);
    return [`ffmpeg-${revision}`, ...special].some((build) => fs.existsSync(path.join(downloads, build)));
  } catch {
    return true; // In a layout that is not known, Playwright itself will say what it lacks.
  }
}

module.exports = { wrap };
