import pytest

from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._verdict.agent import agent_verdict
from probant_core.ports import Conclusion

PASS, FAIL = Conclusion("passed"), Conclusion("failed", "a1 failed")
UNPROVEN = Conclusion("blocked", "It cites nothing.", "no_evidence", "Run it again.")
OUT_OF_TIME = Blocker(cause="check_timeout", reason="Too slow.", remedy="Wait longer.")

CASES = {
    "a sound pass stands": ("passed", PASS, "passed", None),
    "so does a sound fail": ("passed", FAIL, "failed", None),
    "the evidence rules block": ("passed", UNPROVEN, "blocked", "no_evidence"),
    "a fault outranks a pass": ("failed", PASS, "failed", None),
    "and a lack of evidence": ("failed", UNPROVEN, "failed", None),
    "a check that was cut short does not pass": ("blocked", PASS, "blocked", "check_timeout"),
    "nor fail": ("blocked", FAIL, "blocked", "check_timeout"),
}


@pytest.mark.parametrize(("seen", "conclusion", "status", "cause"), CASES.values(), ids=CASES)
def test_what_core_saw_outranks_what_the_model_showed(seen, conclusion, status, cause):
    blocker = OUT_OF_TIME if seen == "blocked" else None
    found, _, blocker = agent_verdict(
        CheckResult(id="c", kind="claim", name="c", status=seen, blocker=blocker), conclusion
    )
    assert (found, blocker and blocker.cause) == (status, cause)
