"""`probant run --against`, as a person runs it."""

import json
import signal
import sys

import psutil
import pytest

from probant_core import list_runs
from support.history import APP, commit, git, plan
from support.processes import eventually, survivors


def snapshot(root):
    files = (path for path in root.rglob("*") if path.is_file() and "runs" not in path.relative_to(root).parts)
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "tmp").mkdir()
    return tmp_path / "tmp"


def test_one_command_tells_a_fix_from_an_idle_claim_and_a_regression(project, scratch):
    root, old = project.root, {"footer": "goto: /, expect_text: Contact"}
    base = commit(root, {"index.html": "<h1>Shop</h1> Total: NaN <p>Contact", **plan(APP, **old)})
    new = {"total": "goto: /, expect_text: 'Total: 7'", "title": "goto: /, expect_text: Shop"}
    commit(root, {"index.html": "<h1>Shop</h1> Total: 7", **plan(APP, **old, **new)})
    project.write("index.html", "stashed")
    git(root, "stash")
    project.write("staged.txt", "staged")
    git(root, "add", "staged.txt")
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        project.write(f".git/hooks/{hook}", f"#!/bin/sh\ntouch '{root}/hook-ran'\n").chmod(0o755)
    before = snapshot(root)

    as_in_a_hook = {"TMPDIR": str(scratch), "GIT_INDEX_FILE": str(root / ".git/index")}
    done = project.cli("run", "--against", "HEAD~1", "--require-proof", "--json", env=as_in_a_hook)

    manifest = json.loads(done.stdout)
    footer, total, title = manifest["checks"]
    assert (done.returncode, manifest["against"]["commit"], manifest["against"].get("blocker")) == (1, base, None)
    assert [(c["change"], c["base"].get("new", False)) for c in (total, title, footer)] == [
        ("proves", True),
        ("holds", True),
        ("regressed", False),
    ]
    assert "Total: NaN" in total["base"]["reason"]
    kept = sorted(artifact["path"].removeprefix("evidence/total/") for artifact in total["evidence"])
    assert kept == ["base-app.log", "base.jpg", "end.jpg"]
    assert total["base"]["frame"] in (list_runs(cwd=root)[0] / "report.html").read_text(encoding="utf-8")
    assert snapshot(root) == before
    assert list(scratch.glob("probant-*")) == []


def test_proof_needs_a_base(project):
    commit(project.root, plan(it="cmd: 'true'"))
    done = project.cli("run", "--require-proof")
    assert (done.returncode, "--against" in done.stderr) == (3, True)


@pytest.mark.skipif(sys.platform == "win32", reason="these are POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signal_leaves_no_checkout(project, scratch, tmp_path, name):
    begun = tmp_path / "begun"
    commit(project.root, {"it.sh": f"touch '{begun}'; sleep 300"})
    commit(project.root, {"it.sh": "true", **plan(it="cmd: sh it.sh")})
    before = snapshot(project.root)
    with project.start("run", "--against", "HEAD~1", "--json", env={"TMPDIR": str(scratch)}) as process:
        assert eventually(begun.exists)
        assert list(scratch.glob("probant-base-*"))
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, name))
        stdout, _ = process.communicate(timeout=60)
    assert survivors(children) == []
    assert list(scratch.glob("probant-*")) == []
    assert snapshot(project.root) == before
    if name == "SIGINT":
        (check,) = json.loads(stdout)["checks"]
        assert (process.returncode, check["status"], check["change"]) == (2, "passed", "unknown")
