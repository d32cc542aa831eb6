"""A few runs with every kind of check, a secret in every place that can hold one, and hostile text throughout."""

import json
import sys
import zipfile
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from secrets_and_text import hostile_text
from secrets_and_text.echo_app import AWKWARD, IN_A_COOKIE, IN_A_HEADER, ON_TWO_LINES, EchoApp, b64
from secrets_and_text.hostile_text import HOSTILE
from secrets_and_text.searcher import Secrets

from probant_core import list_runs, read_run
from probant_core._browser.chromium.find import find_browser
from probant_core.members import verify_run
from support import fake_github
from support.fake_models import fake_model
from support.mcp_client import connect
from support.project import Project
from support.suite import lay_out_browsers, make_project

pytestmark = pytest.mark.timeout(900)

SAID = json.dumps(HOSTILE.replace("\ud800", ""))
"""A plan cannot hold half a character."""

PLAN = r"""
log: app.log
timeout: 30
checks: checks.json
state: ${STATE}
headers: { X-Plan: "${PLAN_HEADER}", X-Written: WRITTEN }
flows:
  enter: [{ goto: /form }, { fill: { label: Key, value: "${text} ${IN_FLOW}" } }]
setup:
  - http: { method: POST, path: /ok, json: { password: "${IN_SETUP}" } }
users:
  ann: [{ http: { path: /ok, headers: { X-Key: "${IN_USER}" } } }]
claims:
  - id: signs-in
    says: SAID
    steps:
      - do: { flow: enter, text: "${ARGUMENT}" }
      - goto: /sign-in
      - expect_text: Signed in
      - click: Share
      - expect_text: Shared
      - http: /token?for=http step
      - capture: { as: token, json: token }
      - http: { path: /ok, headers: { Authorization: "Bearer ${token}" } }
      - http: { path: "/cookie?for=hop&then=/cookie?for=after hop", follow: true }
      - http: { path: /ok, headers: { Authorization: Basic BASIC, Cookie: "a=1; b=STEP_COOKIE" } }
      - http: /token?for=captured
      - capture: { as: other, json: token, secret: true }
      - mock: { path: /never, body: "${IN_MOCK}", optional: true }
      - cmd: { run: 'cat; echo "${IN_COMMAND}"', stdin: "${IN_STDIN}" }
  - id: faults
    says: SAID
    steps: [goto: /noisy, dialog: accept, click: Go, expect_text: "${IN_CHECK}x"]
  - { id: body, says: It, steps: [http: { path: /wall, expect_body: "${IN_CHECK} never" }] }
  - { id: json, says: It, steps: [http: { path: /json, expect_json: { never: 1 } }] }
  - { id: away, says: It, steps: [http: { path: /away, expect_status: 200 }] }
  - { id: phrase, says: It, steps: [http: /phrase] }
  - { id: output, says: It, steps: [http: /wall, capture: { as: wall, from: output }, cmd: 'cat hostile.txt; echo "${wall}"; exit 1'] }
  - { id: no-steps, says: SAID }
  - { id: text, says: It, steps: [goto: /noisy, expect_text: { text: "${IN_CHECK} never", timeout: 0.1 }] }
  - { id: title, says: It, steps: [goto: /noisy, expect_title: { text: never, timeout: 0.1 }] }
  - { id: url, says: It, steps: [goto: /noisy, expect_url: { url: /never, timeout: 0.1 }] }
  - { id: value, says: It, steps: [goto: /noisy, expect_value: { label: Field, value: never, timeout: 0.1 }] }
  - { id: choice, says: It, steps: [goto: /noisy, select: { label: Choice, value: no, timeout: 0.5 }, expect_url: /] }
  - { id: file, says: It, steps: [goto: /noisy, click: File, expect_download: { contains: never, timeout: 0.5 }] }
suite: true
"""  # noqa: E501
IN_STEPS = ("IN_FLOW", "IN_SETUP", "ARGUMENT", "IN_MOCK", "IN_COMMAND", "IN_STDIN", "IN_CHECK")

SPEC = """
import { expect, test } from "@playwright/test";
import { gzipSync } from "zlib";
test.use({ httpCredentials: { username: "ann", password: process.env.SUITE_PASSWORD } });
test(TITLE + process.env.IN_CHECK, async ({ page, request }, info) => {
  const { token } = await (await request.get("/token?for=test")).json();
  await request.get("/ok", { headers: { authorization: `Bearer ${token}` } });
  await page.goto("/cookie?for=suite cookie");
  await page.goto("/cookie?for=next suite cookie");
  await page.goto("/noisy");
  const wall = await (await request.get("/wall")).text();
  console.log(TITLE, wall, await (await request.get("/plain")).json());
  await info.attach(`../../${token}`, { body: wall });
  await info.attach(TITLE, { body: gzipSync(wall), contentType: "application/gzip" });
  await info.attach("names", { path: "names.zip" });
  await expect.soft(page.locator("#kept")).toHaveText(TITLE, { timeout: 100 });
  expect.soft(await (await request.get("/plain")).json()).toEqual([]);
  expect(process.env.IN_CHECK).toBe(process.env.IN_SETUP);
});
"""
PYTEST = """
import os

def test_uses_secrets(browser, base_url):
    context = browser.new_context(base_url=base_url, http_credentials={"username": "ann", "password": os.environ["SUITE_PASSWORD"]})
    token = context.request.get("/token?for=test").json()["token"]
    context.request.get("/ok", headers={"Authorization": f"Bearer {token}"})
    page = context.new_page()
    page.goto("/cookie?for=suite cookie")
    page.goto("/cookie?for=next suite cookie")
    context.close()

def test_it(page):
    page.goto("/noisy")
    print(TITLE.encode(errors="replace").decode(), page.request.get("/wall").text())
    assert page.request.get("/plain").json() == [os.environ["TYPED"]]

def test_compares():
    assert os.environ["TYPED"] == TITLE
"""  # noqa: E501
TYPE = [("fill", {"label": "Key", "value": "${TYPED}"}), ("click", {"role": "button", "name": "Go"})]
TOOK = [("assert", {"kind": "visible", "text": "Took"}), ("finish", {"verdict": "pass", "evidence": ["a1"]})]
LOOK = [
    ("navigate", {"path": "/noisy"}),
    ("assert", {"kind": "visible", "text": HOSTILE[:150]}),
    ("click", {"role": "button", "name": "Go"}),
    ("snapshot", {"part": 2}),
    ("finish", {"verdict": "fail", "evidence": ["a1"], "summary": HOSTILE}),
]


def set_up(folder, secrets, in_steps):
    env = {name: secrets.make(name, ON_TWO_LINES if name in ("IN_SETUP", "TYPED") else AWKWARD) for name in in_steps}
    env["PLAN_HEADER"] = secrets.make("PLAN_HEADER", IN_A_HEADER)
    env |= {name: secrets.make(name, "_") for name in ("OPENAI_API_KEY", "GITHUB_TOKEN")}
    (folder / "app.log").touch()
    env["PROBANT_FFMPEG"] = "none"  # Video is only pixels, and slow to make.
    env["SUITE_PASSWORD"] = secrets.make("SUITE_PASSWORD", IN_A_HEADER)
    env["PLAYWRIGHT_BROWSERS_PATH"] = str(lay_out_browsers(folder.parent / "browsers"))
    return env


def set_up_pytest(project, secrets):
    """TYPED is a secret for the suite too, though only a check that does not run names it."""
    project.write("test_echo.py", PYTEST.replace("TITLE", ascii(HOSTILE)))
    project.write("checks.json", json.dumps([{"id": "idle", "intent": "Type ${TYPED}", "passCondition": "No"}]))
    project.plan('log: app.log\nsuite: pytest\nchecks: checks.json\nheaders: { X-Plan: "${PLAN_HEADER}" }')
    return set_up(project.root, secrets, ["TYPED"]) | {
        "VIRTUAL_ENV": sys.prefix,
        "PROBANT_BROWSER": str(find_browser()),
    }


def with_secrets(url, secrets):
    password, query = (quote(secrets.make(name, AWKWARD), safe="") for name in ("URL password", "URL query"))
    return f"{url.replace('//', f'//ann:{password}@')}/?key={query}"


@pytest.fixture(scope="module")
def by_cli(tmp_path_factory):
    """Claims, an agent check and a Playwright test, whose result is then merged and posted."""
    folder, secrets = tmp_path_factory.mktemp("cli") / "project", Secrets()
    plan = PLAN.replace("SAID", SAID).replace("WRITTEN", json.dumps(secrets.make("written header", IN_A_HEADER)))
    plan = plan.replace("BASIC", b64("ann:" + secrets.make("Basic", AWKWARD)))
    plan = plan.replace("STEP_COOKIE", secrets.make("step's cookie", IN_A_COOKIE))
    checks = [
        {"id": "looks", "name": json.loads(SAID), "intent": "Type ${TYPED}", "passCondition": "No", "path": "/form"}
    ]
    files = {
        ".probant/plan.yaml": plan,
        "checks.json": json.dumps(checks),
        "playwright.config.ts": "export default {}",
        "echo.spec.ts": SPEC.replace("TITLE", json.dumps(HOSTILE)),
        "hostile.txt": json.loads(SAID),
    }
    project = Project(make_project(folder, files), None)
    env = set_up(folder, secrets, (*IN_STEPS, "TYPED")) | {"IN_USER": secrets.make("IN_USER", IN_A_HEADER)}
    with zipfile.ZipFile(folder / "names.zip", "w") as archive:
        archive.writestr(quote(env["IN_SETUP"], safe=""), "harmless")
    with (
        EchoApp(secrets, folder / "app.log") as app,
        fake_model("local", [TYPE, LOOK]) as model,
        fake_github.FakeGitHub() as github,
    ):
        stored = [{"name": "auth", "value": json.dumps({"jwt": secrets.make("stored token", AWKWARD)})}]
        cookie = {"name": "saved", "value": secrets.make("saved cookie", IN_A_COOKIE), "url": app.url}
        env["STATE"] = json.dumps({"cookies": [cookie], "origins": [{"origin": app.url, "localStorage": stored}]})
        env["PROBANT_LOCAL_API_KEY"] = secrets.make("model key", "-")
        env |= github.environment(
            folder.parent, "pull_request", fake_github.pull_request_event(github.add_pull(1, "c0" * 20)), "c0" * 20
        )
        flags = ["--url", with_secrets(app.url, secrets), "--trace", "--keep-evidence", "--shard", "1/1"]
        flags += ["--header", f"X-Gate={secrets.make('flag header', IN_A_HEADER)}"]
        flags += ["--header", f"Cookie=a=1; b={secrets.make('flag cookie', IN_A_COOKIE)}"]
        flags += ["--provider", "local", "--model", model.options["model"], "--model-url", model.url]
        done = {"run": project.cli("run", *flags, env=env)}
        assert done["run"].returncode == 1, done["run"].stderr
        done["merge"] = project.cli("merge", *list_runs(cwd=folder), "--json", env=env)
        done["comment"] = project.cli("comment", env=env | {"GITHUB_TOKEN": fake_github.TOKEN})
        assert github.bodies()
    said = {
        f"{name}, {stream}": getattr(each, stream) for name, each in done.items() for stream in ("stdout", "stderr")
    }
    return SimpleNamespace(
        secrets=secrets,
        folders=list_runs(cwd=folder),
        terminal=said,
        markdown={
            "summary": (folder.parent / "summary.md").read_text(encoding="utf-8"),
            "comment": "".join(github.bodies()),
        },
        own_links=(github.url,),
        elsewhere={"model": "\n".join(request.raw for request in model.requests)},
        not_failed={"signs-in": "passed", "no-steps": "not_tested"},
    )


@pytest.fixture(scope="module")
def by_mcp(tmp_path_factory):
    """A pytest suite, and two checks that the client drives, of which one is promoted."""
    folder, secrets = tmp_path_factory.mktemp("mcp") / "project", Secrets()
    env = set_up_pytest(Project(folder, None), secrets)
    said = {}

    async def progress(_done, _total, message):
        said[f"progress {len(said)}"] = message

    with EchoApp(secrets, folder / "app.log") as app, connect(folder, env) as server:

        def call(tool, **arguments):
            said[f"{tool} {len(said)}"] = text = server.start(tool, progress, **arguments).result().text
            return text

        def act(calls):
            return call(
                "act",
                calls=json.loads(json.dumps([{"tool": tool, **rest} for tool, rest in calls]).replace("\\ud800", "")),
            )

        url = with_secrets(app.url, secrets)
        assert call("run_tests", base_url=url).startswith("FAILED: 2 failed")
        call("get_report", claim_id="test_it")
        for name in ("SUITE_PASSWORD", "test", "suite cookie", "next suite cookie"):
            del secrets[name]  # The next runs cannot know them, so the app stops repeating them.
        check = {"base_url": url, "intent": "Type ${TYPED}", "pass_condition": json.loads(SAID), "path": "/form"}
        call("open_check", id="looks", **check)
        act(TYPE)
        assert "FAILED: 1 failed" in act(LOOK)
        call("get_report", claim_id="looks")
        call("get_frames")
        call("open_check", id="types", promote=True, **check)
        assert "Promoted: it is now" in act([*TYPE, *TOOK])
        call("check_plan")
    return SimpleNamespace(
        secrets=secrets,
        folders=list_runs(cwd=folder),
        terminal=said,
        markdown={},
        own_links=(),
        elsewhere={"promoted claim": folder / ".probant/plan.yaml"},
        not_failed=dict.fromkeys(("types", "test_uses_secrets"), "passed"),
    )


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.slow) for name in ("by_cli", "by_mcp")], scope="module")
def swept(request):
    return request.getfixturevalue(request.param)


def test_no_secret_gets_out(swept):
    folders = {f"run {number}": folder for number, folder in enumerate(swept.folders)}
    leaks = swept.secrets.found_in(folders | swept.terminal | swept.markdown | swept.elsewhere)
    assert not leaks, "\n".join(leaks)


def test_the_app_did_repeat_every_secret(swept):
    log = swept.folders[0].parents[2] / "app.log"
    assert {leak.partition(" in log")[0] for leak in swept.secrets.found_in({"log": log})} >= swept.secrets.keys()


def test_the_verdicts_and_files_are_as_without_secrets(swept):
    checks = [check for folder in swept.folders for check in read_run(folder).manifest.checks]
    others = {
        check.name if check.kind == "test" else check.id: check.status for check in checks if check.status != "failed"
    }
    assert others == swept.not_failed
    assert [problem for folder in swept.folders for problem in verify_run(folder)] == []


def test_text_stays_text(swept):
    harm = {name: hostile_text.obeyed_by_a_terminal(text) for name, text in swept.terminal.items()}
    harm |= {name: hostile_text.obeyed_in_markdown(text, swept.own_links) for name, text in swept.markdown.items()}
    for folder in swept.folders:
        markdown, xml = (folder / "report.md").read_bytes().decode(), (folder / "junit.xml").read_bytes()
        assert "EVIL" in markdown
        harm[folder.name] = hostile_text.obeyed_in_markdown(markdown) + hostile_text.obeyed_in_xml(xml)
    assert {name: found for name, found in harm.items() if found} == {}


async def test_text_stays_text_in_a_browser(swept, chromium):
    for folder in swept.folders:
        assert await hostile_text.obeyed_in_a_browser(chromium, folder / "report.html") == []


def test_a_check_that_types_a_secret_as_it_is_stays_out_of_the_plan(project):
    secrets = Secrets()
    project.write(
        "checks.json", json.dumps([{"id": "types", "intent": "Type", "passCondition": "No", "path": "/form"}])
    )
    script = [[("fill", {"label": "Key", "value": secrets.make("header")}), TYPE[1], *TOOK]]
    with EchoApp(secrets, None) as app, fake_model("local", script) as model:
        given = {"url": app.url, "headers": {"X-Gate": secrets["header"]}, **model.options}
        (check,) = project.run(checks="checks.json", promote=True, **given).manifest.checks
    assert check.status == "passed"
    assert check.notes[-1].startswith("Not promoted: it types a secret")
    assert secrets.found_in({"project": project.root}) == []
