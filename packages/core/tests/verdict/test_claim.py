import pytest

from probant_core._schema.agent import Conclusion, Usage
from probant_core._schema.base import Source
from probant_core._schema.check_facts import AgentFacts, ClaimFacts, Observations
from probant_core._schema.facts import Request
from probant_core._schema.manifest import Blocker, Mismatch, StepResult
from probant_core._verdict.claim import judge_agent_check, judge_claim, judge_repeats, step_status
from probant_core._verdict.verdict import Verdict

APP = "http://app.test"
FAULT = {"bad_requests": (Request("POST", f"{APP}/a", status=500),)}
CRASH = {"outage": Blocker(cause="browser_crashed", reason="It crashed.", remedy="Run it again.")}
OUT_OF_TIME = {"interruption": Blocker(cause="timeout", reason="Too slow.", remedy="Wait longer.")}
EXIT = {"app_exit": "The app exited."}
FAILED_STEP = "step 2, expect_text Saved: not there"


def step(status="not_run", mismatch=None):
    source = Source(file="p", line=1)
    return StepResult(number=2, text="expect_text Saved", source=source, status=status, mismatch=mismatch)


PASSES, FAILS = step("passed"), step("failed", Mismatch(message="not there"))

CLAIMS = {
    "nothing went wrong": (PASSES, {}, "passed", None),
    "a 4xx is only listed": (PASSES, {"bad_requests": (Request(url=f"{APP}/a", status=404),)}, "passed", None),
    "a failed step fails it": (FAILS, {}, "failed", FAILED_STEP),
    "so does a fault alone": (PASSES, FAULT, "failed", "POST /a answered 500"),
    "unless it is allowed": (PASSES, FAULT | {"allow": ("/a",)}, "passed", None),
    "the fault comes before the step": (FAILS, FAULT, "failed", f"POST /a answered 500; then {FAILED_STEP}"),
    "an app that exits has failed": (PASSES, EXIT, "failed", "The app exited"),
    "and that comes first": (FAILS, EXIT, "failed", f"The app exited; {FAILED_STEP}"),
    "an interruption blocks it": (step(), OUT_OF_TIME, "blocked", "Too slow."),
    "but leaves a fault standing": (step(), OUT_OF_TIME | FAULT, "failed", "POST /a answered 500"),
    "an outage voids the step and the fault": (FAILS, CRASH | FAULT, "blocked", "It crashed."),
    "but not the app's exit": (FAILS, CRASH | EXIT, "failed", "The app exited"),
}


@pytest.mark.parametrize(("last_step", "seen", "status", "reason"), CLAIMS.values(), ids=CLAIMS)
def test_the_verdict_on_a_claim(last_step, seen, status, reason):
    verdict = judge_claim(ClaimFacts((last_step,), Observations(origin=APP, **seen)))
    assert (verdict.status, verdict.reason) == (status, reason)
    assert (verdict.blocker is not None) == (status == "blocked")


def test_a_step_that_failed_in_an_outage_is_shown_as_not_run():
    statuses = [step_status(Observations(**seen), failed=True, completed=True) for seen in ({}, CRASH)]
    assert statuses == ["failed", "not_run"]


PASS, FAIL = Conclusion("passed"), Conclusion("failed", "a1 failed")
UNPROVEN = Conclusion("blocked", "It cites nothing.", "no_evidence", "Run it again.")

AGENT_CHECKS = {
    "a sound pass stands": ({}, PASS, "passed", None),
    "so does a sound fail": ({}, FAIL, "failed", None),
    "the evidence rules block": ({}, UNPROVEN, "blocked", "no_evidence"),
    "a fault outranks a pass": (FAULT, PASS, "failed", None),
    "and a lack of evidence": (FAULT, UNPROVEN, "failed", None),
    "a check that was cut short does not pass": (OUT_OF_TIME, PASS, "blocked", "timeout"),
    "nor fail": (OUT_OF_TIME, FAIL, "blocked", "timeout"),
}


@pytest.mark.parametrize(("seen", "conclusion", "status", "cause"), AGENT_CHECKS.values(), ids=AGENT_CHECKS)
def test_what_core_saw_outranks_what_the_model_showed(seen, conclusion, status, cause):
    verdict = judge_agent_check(AgentFacts(conclusion, Usage(), Observations(**seen)))
    assert (verdict.status, verdict.blocker and verdict.blocker.cause) == (status, cause)


def test_a_page_that_freezes_after_the_model_has_finished_fails_the_check():
    verdict = judge_agent_check(AgentFacts(PASS, Usage(), Observations(), Mismatch(message="the page froze")))
    assert (verdict.status, verdict.reason) == ("failed", "after the last call: the page froze")


REPEATS = {
    "all pass": ("passed passed passed", "passed", None, False, "It passed 3 of 3 runs."),
    "all fail": ("failed failed failed", "failed", "run 1", False, "It failed 3 of 3 runs."),
    "mixed is flaky": ("passed failed failed", "failed", "failed 2 of 3 runs: run 2", True, "It failed 2 of 3 runs."),
    "a block outranks passes": ("passed blocked", "blocked", "run 2", False, "It passed 1 of 3 runs."),
    "and a failure a block": ("failed blocked", "failed", "run 1", False, "It failed 1 of 1 runs."),
}


@pytest.mark.parametrize(("statuses", "status", "reason", "flaky", "note"), REPEATS.values(), ids=REPEATS)
def test_the_verdict_on_repeats(statuses, status, reason, flaky, note):
    runs = [Verdict(each, None if each == "passed" else f"run {n}") for n, each in enumerate(statuses.split(), 1)]
    assert judge_repeats(runs, 3) == Verdict(status, reason, flaky=flaky, notes=(note,))
