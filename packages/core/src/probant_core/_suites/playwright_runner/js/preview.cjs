// Which parts of a config mean "the app", and so must now mean the preview.
"use strict";
const fs = require("fs");
const { spawnSync } = require("child_process");
const { settings, webUrl } = require("./shared.cjs");

const LOOPBACK = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])$/;
const ANSWER = "probant-base-url:";

/** Equal for two URLs of one server. */
function serverOf(text) {
  const url = webUrl(text);
  return url && `${LOOPBACK.test(url.hostname) ? "localhost" : url.hostname}:${url.port || url.protocol}`;
}

const serversOf = (config) => [config.webServer ?? []].flat();
const addressOf = (server) => serverOf(server.url ?? (server.port && `http://localhost:${server.port}`));

/** The top-level baseURL, else the one that most projects have. Between equals, a browser's project wins. */
function mainBaseURL(config) {
  if (config.use?.baseURL) return config.use.baseURL;
  const uses = (config.projects ?? []).map((project) => project.use).filter((use) => use?.baseURL);
  const weight = (use) =>
    uses.filter((other) => serverOf(other.baseURL) === serverOf(use.baseURL)).length +
    (use.defaultBrowserType || use.browserName ? 0.5 : 0);
  return uses.sort((a, b) => weight(b) - weight(a))[0]?.baseURL;
}

/** The preview's counterpart of a baseURL on the main server. One on another server stays. */
function rebase(baseURL, main) {
  const [own, root, preview] = [webUrl(baseURL), webUrl(main), new URL(settings.base)];
  if (own && serverOf(baseURL) !== serverOf(main)) return baseURL;
  const trimmed = (text) => text.replace(/\/$/, "");
  if (!own || trimmed(own.pathname) === trimmed(root.pathname)) {
    // Tests glue paths on to it, so it ends as the project's own did.
    if (own && baseURL.endsWith("/")) return `${trimmed(settings.base)}/`;
    return preview.pathname === "/" ? preview.origin : settings.base;
  }
  const within = own.pathname.startsWith(`${trimmed(root.pathname)}/`);
  return within
    ? trimmed(settings.base) + own.pathname.slice(trimmed(root.pathname).length)
    : preview.origin + own.pathname;
}

/** Every webServer but the app's. */
function serversToKeep(config, main) {
  if (process.env.PROBANT_SUITE_ASKING) {
    fs.writeSync(1, `\n${ANSWER}${main ?? ""}\n`);
    process.exit(0);
  }
  const servers = serversOf(config);
  const preview = serverOf(settings.base);
  const usual = servers.length && serverOf(main) === preview ? usualBaseURL() : main;
  if (!usual && servers.length === 1) return [];
  const app = [preview, serverOf(usual)].filter(Boolean);
  return servers.filter((server) => !app.includes(addressOf(server)));
}

/** A config that reads our variables hides its own baseURL, so it is loaded once more without them. */
function usualBaseURL() {
  const { PROBANT_BASE_URL, KATALEPSIS_BASE_URL, ...rest } = process.env;
  const env = { ...rest, PROBANT_SUITE_ASKING: "1" };
  const { stdout } = spawnSync(process.execPath, process.argv.slice(1), { env, encoding: "utf8", timeout: 60_000 });
  return stdout?.match(new RegExp(`^${ANSWER}(.+)$`, "m"))?.[1];
}

module.exports = { mainBaseURL, rebase, serversToKeep };
