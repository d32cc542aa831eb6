"""Checks that the client carries out itself."""

import pytest

from probant_core import list_runs, read_run
from support.processes import eventually

SAVE = {"tool": "click", "role": "button", "name": "Save"}
SAVED = {"tool": "assert", "kind": "visible", "text": "Saved"}


def finish(verdict, *evidence):
    return {"tool": "finish", "verdict": verdict, "evidence": list(evidence)}


@pytest.fixture
def open_check(server, notes):
    usual = {"cwd": notes.cwd, "id": "save-says-so", "intent": "Save", "pass_condition": "It says Saved"}
    return lambda **more: server.call("open_check", **usual | more).text


@pytest.fixture
def act(server):
    return lambda *calls: server.call("act", calls=list(calls)).text


def test_a_pass_is_promoted_to_a_claim(server, notes, open_check, act):
    opening = open_check(promote=True)
    assert all(
        f"\n{tool} {{" in opening for tool in ("navigate", "snapshot", "click", "fill", "press", "assert", "finish")
    )
    assert 'button "Save"' in opening
    assert "Each call names its tool" in server.refusal("act", calls=[SAVE, {"click": {}}])
    assert "2. a1 passed." in act(SAVE, SAVED)
    report = act(finish("pass", "a1"))
    assert "PASSED: 1 passed" in report
    assert "Promoted" in report
    assert "No check is open" in server.refusal("act", calls=[SAVE])
    assert server.call("run_proof", cwd=notes.cwd, claims=["save-says-so"]).text.startswith("PASSED")


def test_the_rules_decide_and_a_refused_call_stops_the_rest(open_check, act):
    open_check()
    refused = act({"tool": "shell"}, SAVE)
    assert refused.startswith("1. Refused")
    assert refused.endswith("Not run: the calls from 2 on.")
    report = act({**SAVED, "text": "Notes"}, finish("pass", "a1"))
    assert "BLOCKED: 1 blocked" in report
    assert "again:" not in report


@pytest.mark.slow
def test_long_pages_lose_no_assertion_id(site, open_check, act):
    site["/"] = "<h1>Notes</h1>" + "".join(f"<p>{n} 買い物のメモを保存する</p>" for n in range(600))
    assert "</page>\nThat is part 1 of" in open_check(max_steps=4)
    look, heading = {"tool": "snapshot"}, {**SAVED, "text": "Notes"}
    text = act(look, heading, look, heading, look)
    assert "2. a1 passed" in text
    assert "4. a2 passed" in text
    assert text.count("</page>") == 2
    assert "Raise max_steps" in text


def test_what_comes_next_ends_an_open_check(server, notes, open_check):
    open_check()
    assert open_check(id="second").startswith("The open check ended unfinished")
    assert server.call("run_proof", cwd=notes.cwd, claims=["saves"]).text.startswith("The open check ended unfinished")
    outcomes = sorted(read_run(folder).manifest.outcome for folder in list_runs(cwd=notes.root))
    assert outcomes == ["blocked", "blocked", "passed"]


@pytest.mark.slow
def test_an_abandoned_check_times_out_and_writes_its_folder(server, notes, open_check):
    opening = open_check(check_timeout=3)
    assert eventually(lambda: list_runs(cwd=notes.root))
    # On a slow machine, the time is up before the page has opened.
    assert "did not finish within 3 s" in opening + server.start("act", calls=[SAVE]).result().text


def test_an_app_that_does_not_answer_gives_the_report_at_once(server, site, open_check):
    site["/"] = lambda _: None
    assert open_check().startswith("BLOCKED")
    assert "No check is open" in server.refusal("act", calls=[SAVE])
