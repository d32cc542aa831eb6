"""A project to do harm to, and what must be true of it afterwards, whatever the harm."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from probant_core import list_runs, read_run
from probant_core._browser.chromium.find import find_browser
from probant_core.members import verify_run
from support.agent_scripts import click, honest, see
from support.fake_models import fake_model
from support.processes import eventually, survivors
from support.project import Project
from support.suite import make_project

APP = f"""
base_url: http://127.0.0.1:${{PROBANT_PORT}}
start: '"{sys.executable}" -m http.server --bind 127.0.0.1 ${{PROBANT_PORT}}'
"""
PAGE = """<link rel=icon href="data:,"><h1>Home</h1><button onclick="this.textContent = 'Saved'">Save</button>"""
CLAIMS = """
setup: [goto: /, cmd: "sleep 300 &"]
claims:
  - { id: saves, says: A, steps: [goto: /, click: Save, expect_text: Saved] }
  - { id: runs, says: B, steps: [cmd: "setsid sleep 300 & sleep 0.2", http: { path: / }] }
  - { id: last, says: C, steps: [goto: /, expect_text: Home] }
"""
SPEC = """
const { expect, test } = require("@playwright/test");
test("first", async ({ page }) => { await page.goto("/"); await expect(page.getByText("Home")).toBeVisible(); });
test("second", async ({ page }) => { await page.goto("/"); await page.getByText("Save").click(); });
"""
TESTS = """
from playwright.sync_api import expect
def test_first(page):
    page.goto("/")
    expect(page.get_by_text("Home")).to_be_visible()
def test_second(page):
    page.goto("/")
    page.get_by_text("Save").click()
"""
_CACHES = ("playwright-transform-cache", "node-compile-cache")
_TRIPWIRE = """
import os, signal, sys
event, word, name = os.environ.pop("TRIPWIRE", ",,").split(",")
armed = [True]
def hook(happened, arguments):
    if armed and happened == event and word in str(arguments[:2]):
        armed.clear()
        open(os.path.join(os.path.dirname(__file__), "tripped"), "w").close()
        os.killpg(0, getattr(signal, name))
if event:
    sys.addaudithook(hook)
"""


class Rig(Project):
    """Its runs have a temporary folder and a process group of their own, so all that they leave can be found."""

    def __init__(self, folder, temp):
        super().__init__(folder / "project", None)
        self.root.mkdir()
        self.temp = temp
        self.env = {"TMPDIR": str(temp), "RIG": str(temp), "PROBANT_BROWSER": str(find_browser())}
        self.env |= {"VIRTUAL_ENV": sys.prefix, "PWTEST_CACHE_DIR": str(folder.parent / "transforms")}
        self.command = ["run"]
        self.tool = "run_proof"
        self._seen = set()

    def lay_out(self, kind, model=None, app=APP):
        """Writes a passing plan with one kind of check."""
        self.write("index.html", PAGE)
        if kind == "playwright":
            make_project(self.root, {"playwright.config.js": "module.exports = { workers: 1 };", "a.spec.js": SPEC})
        elif kind == "pytest":
            self.write("test_a.py", TESTS)
        elif kind == "agent":
            check = {"intent": "Save", "passCondition": "It is saved"}
            self.write("checks.json", json.dumps([{"id": name, "name": name, **check} for name in ("one", "two")]))
            self.env |= model.env
        keys = {"claims": CLAIMS, "against": CLAIMS, "agent": "checks: checks.json"}
        self.plan(f"{app}\nkeep_runs: 1\n{keys.get(kind, 'suite: true')}")
        if kind == "against":
            for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"):
                subprocess.run(["git", *words.split()], cwd=self.root, check=True)
        self.command += {
            "claims": ["--keep-evidence"],
            "against": ["--against", "HEAD"],
            "agent": [
                f"--{name.replace('_', '-')}={value}" for name, value in (model.options if model else {}).items()
            ],
        }.get(kind, [])

    def begin(self, *arguments, env=None, **popen):
        return self.start(*(arguments or self.command), env=self.env | (env or {}), start_new_session=True, **popen)

    def trip(self, event, word, name):
        """Runs, and has the signal sent to the whole group just as Python audits this event. Returns as `end` does."""
        wire = self.root.parent / "wire"
        wire.mkdir(exist_ok=True)
        (wire / "sitecustomize.py").write_text(_TRIPWIRE, encoding="utf-8")
        path = os.pathsep.join(filter(None, [str(wire), os.environ.get("PYTHONPATH")]))
        ended = self.end(self.begin(env={"PYTHONPATH": path, "TRIPWIRE": f"{event},{word},{name}"}))
        (wire / "tripped").unlink()
        return ended

    def processes(self, word=""):
        """All that run now on this rig's behalf, with the word in their command line."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("RIG") == str(self.temp) or str(self.temp) in " ".join(process.cmdline()):
                    self._seen |= {process, *process.children(recursive=True)}
        found = []
        for process in sorted(self._seen, key=lambda process: process.pid):
            with suppress(psutil.Error):
                found += [process] * (process.is_running() and word in " ".join(process.cmdline()))
        return found

    def send(self, word, number):
        victims = self.processes(word)
        assert victims, f"no process has {word!r}"
        for process in victims:
            with suppress(psutil.Error):
                process.send_signal(number)

    def end(self, process, seconds=170):
        """The exit code, stdout and stderr, once nothing of the run is left."""
        try:
            stdout, stderr = process.communicate(timeout=seconds)
        finally:
            process.kill()
        assert not any(word in (stderr or "") for word in ("Traceback", "Exception", "Error:", "Task was")), stderr
        self.assert_clean()
        return process.returncode, stdout, stderr

    def assert_clean(self):
        assert not (alive := survivors(self.processes())), alive
        litter = [path for path in self.temp.iterdir() if not path.name.startswith(_CACHES)]
        litter += [*self.root.glob(".probant/runs/.staging*"), *self.root.glob(".probant-*")]
        assert not litter, litter
        assert not (damage := [line for folder in self.runs() for line in verify_run(folder)]), damage

    def runs(self):
        return list_runs(cwd=self.root)

    def verdicts(self):
        """Of the newest run: each check's cause if it is blocked, and else its status."""
        checks = read_run(self.runs()[0]).manifest.checks
        return [check.blocker.cause if check.blocker else check.status for check in checks]


@contextmanager
def rig_in(folder):
    """Kills what a failing test has left."""
    with tempfile.TemporaryDirectory() as temp:  # Short, for Chromium's socket.
        rig = Rig(folder, Path(temp))
        try:
            yield rig
        finally:
            for process in rig.processes():
                with suppress(psutil.Error):
                    process.kill()


def saving_model():
    return fake_model("anthropic", honest(click("Save"), see("Saved")))


def until_it_handles(process, number):
    """Before this, the interpreter itself is starting, and no program has a say."""

    def handles():
        status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
        return int(status.partition("SigCgt:")[2].split()[0], 16) >> (number - 1) & 1

    assert eventually(handles)


def trap(site):
    """Makes the first visit to `/` wait for a heading that never comes. Returns the event of its having begun to."""
    waiting = threading.Event()
    site["/waiting"] = lambda _: waiting.set() or ""
    stuck = "<button>Save</button><script>setTimeout(() => fetch('/waiting'), 300)</script>"
    site["/"] = lambda _: PAGE if waiting.is_set() else stuck
    return waiting
