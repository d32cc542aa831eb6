"""An app session that its caller keeps for several runs."""

import socket
import sys

import pytest

from probant_core import UsageError
from probant_core.members import Engine, RunOptions

APP = """
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        cookie = self.headers.get("cookie", "")
        self.send_response(200 if cookie or self.path != "/account" else 401)
        if self.path.startswith("/login"):
            open("sign-ins", "a").write("x")
            self.send_header("set-cookie", "session=k7Qw9zLp2Xv4Rt8Bn6Md")
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(f"Welcome, {cookie}".encode())

open("starts", "a").write("x")
HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


@pytest.fixture
def write_plan(project):
    project.write("app.py", APP)

    def write(setup="goto: /login", text="Welcome"):
        project.plan(f"""
            base_url: http://127.0.0.1:${{PROBANT_PORT}}
            start: '"{sys.executable}" app.py ${{PROBANT_PORT}}'
            timeout: 1
            setup: [{setup}]
            claims: [{{ id: account, says: It opens, steps: [goto: /account, expect_text: {text}] }}]
        """)
        return RunOptions(cwd=project.root)

    return write


def times(project, name):
    return len((project.root / name).read_text(encoding="utf-8"))


async def test_runs_share_the_app_and_the_sign_in(project, write_plan):
    async with Engine() as engine, engine.open_app(write_plan()) as app:
        first = await engine.run(write_plan(), app=app)
        second = await engine.run(write_plan(text="Goodbye"), app=app)
    assert [run.manifest.outcome for run in (first, second)] == ["passed", "failed"]
    assert (times(project, "starts"), times(project, "sign-ins")) == (1, 1)
    assert "Welcome, session=***" in second.render()
    logs = [(run.folder / "evidence/run/app.log").read_text(encoding="utf-8") for run in (first, second)]
    assert ["GET /login" in log for log in logs] == [True, False]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", app.config.address.port))


async def test_a_setup_that_failed_or_was_edited_runs_again(project, write_plan):
    failing = "goto: /login, expect_text: Never"
    async with Engine() as engine, engine.open_app(write_plan()) as app:
        setups = (failing, failing, "goto: /login", "goto: /login2")
        runs = [await engine.run(write_plan(setup), app=app) for setup in setups]
    statuses = [[(check.setup, check.status) for check in run.manifest.checks] for run in runs]
    assert statuses == [[("plan", "failed"), (None, "blocked")]] * 2 + [[(None, "passed")]] * 2
    assert (times(project, "starts"), times(project, "sign-ins")) == (1, 4)


async def test_another_projects_plan_is_refused(write_plan, tmp_path):
    async with Engine() as engine, engine.open_app(write_plan()) as app:
        with pytest.raises(UsageError, match="The open app belongs to"):
            await engine.run(RunOptions(cwd=tmp_path), app=app)


async def test_a_setup_that_has_only_moved_is_reported_at_its_new_line(project, write_plan):
    options = write_plan("goto: /login, expect_text: Never")
    plan = project.root / ".probant/plan.yaml"
    async with Engine() as engine, engine.open_app(options) as app:
        first = await engine.run(options, app=app)
        plan.write_text("\n" + plan.read_text(encoding="utf-8"), encoding="utf-8")
        second = await engine.run(options, app=app)
    assert second.manifest.checks[0].source.line == first.manifest.checks[0].source.line + 1


async def test_a_browser_that_could_not_be_launched_is_tried_again_in_the_next_run(write_plan, monkeypatch):
    async with Engine() as engine, engine.open_app(write_plan()) as app:
        with monkeypatch.context() as patch:
            patch.setenv("PROBANT_BROWSER", "no-such-browser")
            first = await engine.run(write_plan(), app=app)
        second = await engine.run(write_plan(), app=app)
    assert [run.manifest.outcome for run in (first, second)] == ["blocked", "passed"]
