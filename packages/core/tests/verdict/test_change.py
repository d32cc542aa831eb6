"""What base and head together show."""

from itertools import product

import pytest

from probant_core._schema.manifest import BaseResult, Blocker, CheckResult, Transcript
from probant_core._verdict.change import label, only_missing, proof_blocker

LABELS = {
    ("failed", "passed"): "proves",
    ("passed", "passed"): "holds",
    ("passed", "failed"): "regressed",
    ("failed", "failed"): "still_failing",
}


@pytest.mark.parametrize(("base", "head"), list(product(["passed", "failed", "blocked", "not_tested"], repeat=2)))
def test_labels(base, head):
    assert label(base, head) == LABELS.get((base, head), "unknown")


ENDINGS = {
    "no such command": ("exit 127", "", True),
    "not a program": ("exit 126", "", True),
    "a python script": ("exit 2", "python: can't open file '/x/new.py': [Errno 2] No such file or directory", True),
    "a shell script": ("exit 2", "sh: 0: cannot open new.sh: No such file", True),
    "a python module": ("exit 1", "python: No module named tool", True),
    "a node module": ("exit 1", "Error: Cannot find module '/x/new.js'\n    at Module._load", True),
    "an npm script": ("exit 1", 'npm error Missing script: "e2e"', True),
    "a make target": ("exit 2", "make: *** No rule to make target 'check'.  Stop.", True),
    "a test file": ("exit 4", "ERROR: file or directory not found: tests/test_new.py", True),
    "a wrong answer": ("exit 0", "total: 3", False),
    "a silent failure": ("exit 1", "", False),
    "a crash": ("exit 1", "ZeroDivisionError: division by zero", False),
    "the app's own words": ("exit 1", "note 7 not found", False),
    "a failed assertion beside a missing file": ("exit 1", "No such file or directory\nE   assert 1 == 2", False),
    "a hang": ("timed out", "", False),
}


@pytest.mark.parametrize(("result", "output", "missing"), ENDINGS.values(), ids=ENDINGS)
def test_which_commands_only_lack_something(result, output, missing):
    assert only_missing(Transcript(command="it", output=output, result=result)) is missing


def check(change, **base):
    base = BaseResult(status="failed", **base)
    return CheckResult(id="it", kind="claim", name="It", status="passed", change=change, base=base)


def test_one_proof_is_enough():
    assert proof_blocker([check("holds"), check("proves")], None) is None


def test_the_remedy_says_why_there_is_no_proof():
    down = Blocker(cause="start_failed", reason="", remedy="")
    assert "Add a claim that fails" in proof_blocker([check("holds"), check("unknown")], None).remedy
    assert "only lacks a file" in proof_blocker([check("proves", only_missing=True)], None).remedy
    assert "could not be checked" in proof_blocker([check("unknown")], down).remedy
