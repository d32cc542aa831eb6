"""Has the real command store one of everything: `uv run tests/released/make.py tests/released/vN`.

The folder holds the project `notes` beforehand. A format's samples are made once, and never again after its release.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from probant_core._browser.chromium.find import find_browser
from support.agent_scripts import click, expect, fill, honest
from support.fake_models import fake_model
from support.history import commit, plan
from support.suite import make_project

# Playwright would write the paths of this copy of probant into each trace.
PROGRAM = """
import asyncio
from playwright._impl.local_utils import LocalUtils
LocalUtils.add_stack_to_tracing_no_reply = lambda *_: asyncio.ensure_future(asyncio.sleep(0))
import probant_cli.__main__
"""
COMMAND = [sys.executable, "-c", PROGRAM]


def probant(root, *arguments, code=0):
    assert subprocess.run([*COMMAND, *map(str, arguments)], cwd=root).returncode == code


def keep_run(target, root, *arguments, code=0):
    probant(root, *arguments, "--out", root.parent / "out", code=code)
    (folder,) = (root.parent / "out").iterdir()
    shutil.move(folder, target)


def keep_agent_check(target, root):
    script = honest(fill("Note", "milk"), click("Add"), expect("count", role="listitem", count=1))
    with fake_model("local", script) as model:
        flags = ["--model-url", model.url, "--model", model.options["model"]]
        keep_run(target, root, "verify", "--only", "adds", *flags)


def sign_in(root, home):
    env = os.environ | {"WELCOME": "1", "PROBANT_BROWSER": str(find_browser())}  # The headless shell needs no screen.
    with subprocess.Popen([*COMMAND, "login"], cwd=root, env=env, stdin=subprocess.PIPE) as login:
        time.sleep(30)  # The page signs in by itself.
        login.communicate(b"\n")
    (saved,) = home.glob("sign-ins/*/_plan.json")
    return saved


def make(target, scratch):
    home, runs = scratch / "home", target / "runs"
    os.environ |= {"PROBANT_HOME": str(home), "MEMBER_STATE": str(target / "sign-in.json")}
    os.environ["PROBANT_NO_BROWSER_DOWNLOAD"] = "1"
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    root = make_project(shutil.copytree(target / "notes", scratch / "notes"), {"app.log": ""})
    runs.mkdir()

    shutil.copyfile(sign_in(root, home), target / "sign-in.json")
    probant(root, "run", "--only", "form,box,dyed", "--save-baseline")
    shutil.copytree(root / ".probant/baseline", target / "baseline", ignore=shutil.ignore_patterns(".gitignore"))
    keep_run(runs / "claims", root, "run", "--only", "box,long-note,later", code=1)
    keep_run(runs / "suite", root, "run", "--suite", "--no-video")
    keep_agent_check(runs / "agent", root)

    root = scratch / "tool"
    commit(root, {"word": "old", **plan(kept="cmd: cat word", renamed="cmd: grep new word")})
    commit(root, {"word": "new"})
    keep_run(runs / "against", root, "run", "--against", "HEAD~1")
    for index in (1, 2):
        keep_run(runs / f"shard-{index}", root, "run", "--shard", f"{index}/2")

    for setting in (("provider", "local"), ("model", "small"), ("model-url", "http://127.0.0.1:11434/v1")):
        probant(root, "config", *setting)
    shutil.copyfile(home / "config.json", target / "config.json")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(sys.argv[1]).resolve(), Path(folder))
