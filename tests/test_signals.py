"""However the command is ended, nothing that it started lives on."""

import json
import signal
import sys

import psutil
import pytest

from probant_core import list_runs
from support.processes import eventually, survivors

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these are POSIX signals")

PLAN = f"""
    base_url: http://127.0.0.1:${{PROBANT_PORT}}
    start: '"{sys.executable}" -m http.server --bind 127.0.0.1 ${{PROBANT_PORT}}'
    claims:
      - {{ id: done, says: A, steps: [goto: /, expect_text: Directory listing] }}
      - {{ id: slow, says: B, steps: [goto: /, cmd: "sleep 300 & touch begun; wait"] }}
      - {{ id: never, says: C, steps: [goto: /, expect_text: Directory listing] }}
"""


def interrupted(project, number):
    project.plan(PLAN)
    with project.start("run", "--json") as process:
        assert eventually((project.root / "begun").exists)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        stdout, stderr = process.communicate(timeout=60)
    assert len(children) > 4
    assert survivors(children) == []
    assert "Traceback" not in stderr
    return process.returncode, stdout


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_ends_the_run_with_a_report(project, name):
    code, stdout = interrupted(project, getattr(signal, name))
    done, slow, never = json.loads(stdout)["checks"]
    assert (code, done["status"], slow["status"], never["status"]) == (2, "passed", "blocked", "blocked")
    assert slow["blocker"]["cause"] == "cancelled"
    assert (list_runs(cwd=project.root)[0] / slow["frame"]).is_file()


def test_sigkill_leaves_no_child_and_no_half_written_run(project):
    interrupted(project, signal.SIGKILL)
    assert list_runs(cwd=project.root) == []
