"""Canaries for the private Playwright API that suites use. After an upgrade, a failure here names what has changed."""

import pytest

from probant_core._browser.chromium.find import find_browser
from probant_core._suites.journal import AttemptEnded, RunPlanned
from probant_core._suites.suite_runner import FRAMEWORKS
from support.suite import lay_out_browsers, make_project, run_in_node, suite_config

CLIENT = """
const internals = require("./internals.cjs");
const { chromium, request } = require("./journal.cjs").loadPlaywright();
const [executablePath, url, folder] = process.argv.slice(1);
const calls = {};
internals.interceptCalls(async (object, method, params, send) => {
  const result = await send();
  calls[method] = { params, result };
  return result;
});
internals.confineBrowserFolders(folder);
(async () => {
  const browser = await chromium.launch({ executablePath });
  const context = await browser.newContext({ baseURL: url, extraHTTPHeaders: { a: "b" } });
  await (await context.newPage()).goto("/ok");
  const api = await request.newContext();
  await api.get(url, { maxRedirects: 1 });
  const { launch, newContext, newRequest, goto, fetch } = calls;
  const made = [[launch.result.browser, browser], [newContext.result.context, context]];
  made.push([newRequest.result.request, api]);
  console.log(JSON.stringify({
    publicObject: made.every(([channel, object]) => internals.publicObject(channel) === object),
    params: [newContext.params.extraHTTPHeaders, goto.params.url, fetch.params.maxRedirects],
    status: fetch.result.response.status,
    unreported: await internals.unreported(context, async (zone) => zone.internal),
    folders: require("node:fs").readdirSync(folder).map((name) => name.slice(0, -7)).sort(),
  }));
  await browser.close();
})();
"""


def test_the_node_client_can_be_intercepted(tmp_path, site):
    (folder := tmp_path / "confined").mkdir()
    assert run_in_node(make_project(tmp_path / "project", {}), CLIENT, find_browser(), site.url, folder) == {
        "publicObject": True,
        "params": [[{"name": "a", "value": "b"}], "/ok", 1],
        "status": 200,
        "unreported": True,
        "folders": ["playwright-artifacts", "playwright_chromiumdev_profile"],
    }


@pytest.mark.parametrize("ffmpeg", [True, False])
def test_playwrights_ffmpeg_is_found_where_it_keeps_it(tmp_path, monkeypatch, ffmpeg):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(lay_out_browsers(tmp_path / "browsers", ffmpeg=ffmpeg)))
    script = 'console.log(require("./internals.cjs").hasFfmpeg())'
    assert run_in_node(make_project(tmp_path / "project", {}), script) is ffmpeg


@pytest.mark.parametrize(("group", "complete"), [("describe", True), ("describe.only", False)])
async def test_a_focused_group_is_noticed(tmp_path, site, group, complete):
    spec = f'const {{ test }} = require("@playwright/test");\ntest.{group}("group", () => test("one", () => {{}}));'
    suite, events = suite_config(make_project(tmp_path / "project", {"a.spec.js": spec}), site.url), []
    await FRAMEWORKS["playwright"](suite).run(None, events.append)
    assert [event.complete for event in events if isinstance(event, RunPlanned)] == [complete]


async def test_the_python_client_and_its_plugin_have_the_private_names(tmp_path, site):
    tests = """
        from playwright.sync_api import sync_playwright
        from probant_pytest.internals import ARTIFACTS_FIXTURE, driver_has_ended

        def test_driver():
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch()
                assert not driver_has_ended(browser)
            assert driver_has_ended(browser)

        def test_fixture(request):
            assert "scratch" in request.getfixturevalue(ARTIFACTS_FIXTURE).name
    """
    suite, events = suite_config(make_project(tmp_path / "app", {"test_it.py": tests}), site.url), []
    await FRAMEWORKS["pytest"](suite).run(None, events.append)
    attempts = [event.attempt for event in events if isinstance(event, AttemptEnded)]
    assert [(attempt.status, attempt.errors) for attempt in attempts] == [("passed", ())] * 2
