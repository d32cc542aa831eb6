"""However a call or the server ends, nothing that it started lives on, and the report is written."""

import json
import signal
import subprocess
import sys

import psutil
import pytest

from probant_core import list_runs, read_run
from support.mcp_client import connect
from support.processes import eventually, survivors
from support.project import Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these use a POSIX shell and signals")

APP = f"""
    base_url: http://127.0.0.1:${{PROBANT_PORT}}
    start: '"{sys.executable}" -m http.server --bind 127.0.0.1 ${{PROBANT_PORT}}'
"""
SLOW = f"""{APP}
    claims:
      - {{ id: slow, says: A, steps: [cmd: "echo noise; sleep 300 & touch begun; wait"] }}
"""


def cause(project):
    (folder,) = eventually(lambda: list_runs(cwd=project.root))
    return read_run(folder).manifest.checks[0].blocker.cause


def test_a_cancelled_call(server, app):
    app.plan(SLOW)
    call = server.start("run_proof", cwd=app.cwd)
    assert eventually((app.root / "begun").exists)
    children = [each for each in server.process.children(recursive=True) if working_in(each, app.root)]
    call.cancel()
    assert len(children) >= 3
    assert survivors(children) == []
    assert cause(app) == "cancelled"
    assert server.call("get_report", cwd=app.cwd).text.startswith("BLOCKED")


def working_in(process, folder):
    try:
        return process.cwd() == str(folder)
    except psutil.Error:
        return False


@pytest.mark.slow
def test_a_client_that_leaves_with_a_check_open(tmp_path):
    project = Project(tmp_path, None)
    project.plan(APP)
    with connect(tmp_path) as server:
        server.call("open_check", id="left", intent="Look", pass_condition="It lists")
        processes = [server.process, *server.process.children(recursive=True)]
    assert len(processes) > 4
    assert survivors(processes) == []
    assert cause(project) == "cancelled"


@pytest.mark.parametrize("ending", ["pipe", "SIGTERM", pytest.param("SIGINT", marks=pytest.mark.slow)])
def test_the_end_of_the_server_in_the_middle_of_a_run(tmp_path, ending):
    """Spoken by hand, since the SDK's client would cancel the call first, and hides the exit code and stdout."""
    project = Project(tmp_path, None)
    project.plan(SLOW)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with project.start("mcp", stdin=subprocess.PIPE) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        assert json.loads(process.stdout.readline())["id"] == 1
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params={"name": "run_proof"})
        assert eventually((tmp_path / "begun").exists)
        children = psutil.Process(process.pid).children(recursive=True)
        if ending == "pipe":
            process.stdin.close()
        else:
            process.send_signal(getattr(signal, ending))
        assert process.wait(60) == 0
        assert survivors(children) == []
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in process.stdout)
        assert process.stderr.read() == ""
    assert cause(project) == "cancelled"
