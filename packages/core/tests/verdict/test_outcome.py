import pytest

from probant_core._schema.manifest import Build, CheckResult
from probant_core._verdict.outcome import outcome_of, run_blocker

MISMATCH = {"build": Build(status="mismatched", commit="0123abc")}

CASES = {
    "all that ran passed": ("passed not_tested", {}, "passed", None),
    "a failure outranks a block": ("blocked failed passed", {}, "failed", None),
    "a block outranks a pass": ("passed blocked", {}, "blocked", None),
    "no checks": ("", {}, "blocked", "nothing_ran"),
    "no steps": ("not_tested", {}, "blocked", "nothing_ran"),
    "strict minds what has no steps": ("passed not_tested", {"strict": True}, "blocked", "not_tested"),
    "strict does not mind a filter": ("passed unselected", {"strict": True}, "passed", None),
    "another commit blocks a pass": ("passed", MISMATCH, "blocked", "commit_mismatch"),
    "and leaves a failure": ("failed", MISMATCH, "failed", "commit_mismatch"),
    "an unknown commit passes": ("passed", {"build": Build(status="unknown")}, "passed", None),
}


@pytest.mark.parametrize(("statuses", "given", "outcome", "cause"), CASES.values(), ids=CASES)
def test_the_outcome_of_a_run(statuses, given, outcome, cause):
    checks = [
        CheckResult(id="c", kind="claim", name="c", status=s.replace("unselected", "not_tested"), selected=s[0] != "u")
        for s in statuses.split()
    ]
    blocker = run_blocker(checks, given.get("build"), strict=given.get("strict", False))
    assert (outcome_of(checks, blocker), blocker and blocker.cause) == (outcome, cause)
