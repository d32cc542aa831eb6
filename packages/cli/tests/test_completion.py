import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from probant_cli.commands import probant
from probant_core.members import KEY_VARIABLES

RUN = "20260314-091502-7c1e09af"

OFFERS = {
    "ru": ["run"],
    "run --kee": ["--keep-evidence"],
    "run --only ": ["saves", "signs-in", "searches"],
    "run --only saves,s": ["saves,signs-in", "saves,searches"],
    "run --plan other.yaml --only ": ["other"],
    "run --plan broken.yaml --only ": [],
    "run --plan missing.yaml --only ": [],
    "run --cwd .. --only ": [],
    "run --header wrong --tag ": ["smoke"],
    "verify --only ": ["searches"],
    "export --only ": ["saves", "signs-in"],
    "report show ": [RUN],
    "report verify --cwd .. ": ["<dir>"],
    "comment 2026": [RUN],
    f"merge {RUN} par": ["<dir>"],
    "run --plan ": ["<file>"],
    "run --out ": ["<dir>"],
    "auth set ": list(KEY_VARIABLES),
    "config mo": ["model", "model-url"],
}


@pytest.fixture(autouse=True)
def _in_a_project(project, monkeypatch):
    project.plan("checks: checks.json\nclaims: [{ id: saves, says: A, tags: smoke }, { id: signs-in, says: B }]")
    project.write("checks.json", '[{ "id": "searches", "intent": "Search", "passCondition": "It finds" }]')
    project.write("other.yaml", "claims: [{ id: other, says: C }]")
    project.write("broken.yaml", "claims: [")
    for name in (RUN, "$(a name to keep from the shell)"):
        project.write(f".probant/runs/{name}/manifest.json", "{}")
    monkeypatch.chdir(project.root)


@pytest.mark.parametrize(("line", "offers"), OFFERS.items(), ids=OFFERS)
def test_what_is_offered(line, offers):
    *words, typed = line.split(" ")
    items = ShellComplete(probant, {}, "probant", "_PROBANT_COMPLETE").get_completions(words, typed)
    assert [item.value if item.type == "plain" else f"<{item.type}>" for item in items] == offers


def test_completing_a_flag_loads_nothing_slow(project):
    env = {"_PROBANT_COMPLETE": "bash_complete", "COMP_WORDS": "probant run --kee", "COMP_CWORD": "2"}
    code = "from probant_cli.commands import probant; probant(prog_name='probant')"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", code], env=os.environ | env, capture_output=True, encoding="utf-8"
    )
    assert "--keep-evidence" in done.stdout
    assert "pydantic" not in done.stderr


def has_bash_5():
    return shutil.which("bash") and subprocess.run(["bash", "-c", "((BASH_VERSINFO >= 5))"]).returncode == 0


@pytest.mark.skipif(
    sys.platform == "win32" or not (os.environ.get("CI") or has_bash_5()), reason="it needs a pty and a recent bash"
)
def test_tab_completes_in_a_real_bash():
    # Each line is turned into an `echo` of itself once Tab has done its work.
    lines = [
        'eval "$(_PROBANT_COMPLETE=bash_source probant)"',
        "probant run --plan oth\t--only o\t\x01echo got ",
        "exit",
    ]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "TERM": "dumb", "INPUTRC": os.devnull, "HISTFILE": os.devnull, "PS1": "ready>"}
    ours, theirs = os.openpty()
    command = ["bash", "--norc", "--noprofile", "-i"]
    with (
        subprocess.Popen(
            command, env=env, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, start_new_session=True
        ) as bash,
        open(ours, "r+b", buffering=0) as terminal,  # noqa: PTH123
    ):
        os.close(theirs)
        for line in lines:
            shown = b""
            while not re.search(rb"ready>$", shown):
                shown += terminal.read(4096)
            terminal.write(f"{line}\n".encode())
        assert bash.stdout.read() == b"got probant run --plan other.yaml --only other\n"
