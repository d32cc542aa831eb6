"""`retry` on `http` and `cmd`."""

import re

import pytest

from probant_core._steps.retry import pause_after
from support.site import data


def test_a_job_is_asked_until_it_is_done_whatever_it_answers_meanwhile(claim, site):
    answers = [data({"state": "queued"}), None, data({}, 503), data({"state": "done", "id": 7})]
    site["/job"] = lambda _: answers.pop(0)
    result = claim(
        """
        - http: { path: /job, expect_json: { state: done }, retry: 60 }
        - capture: { as: id, json: id }
        - http: /ok?id=${id}
        """
    )
    assert (result.status, result.detail.events) == ("passed", ())
    assert re.fullmatch(r"200 OK, after 4 tries in \d+\.\d s", result.detail.steps[0].transcript.result)
    assert site.seen("/ok")[-1].query == {"id": "7"}


def test_a_job_that_never_ends_fails_with_its_last_answer(claim, site, project):
    site["/job"] = lambda _: data({"state": f"try {len(site.seen('/job'))}"})
    result = claim("- http: { path: /job, expect_json: { state: done }, retry: 0.3 }")
    (step,), tries = result.detail.steps, len(site.seen("/job"))
    assert (result.status, step.mismatch.actual) == ("failed", f'"try {tries}"')
    assert step.duration_ms >= 299
    assert f"200 OK, after {tries} tr" in project.last.render()


def test_each_try_has_its_own_timeout(claim):
    result = claim("- http: { path: '/ok?ms=3000', timeout: 0.1, retry: 0.3 }")
    (step,) = result.detail.steps
    assert result.status == "failed"
    assert step.mismatch.message.startswith("no answer")
    assert step.transcript.result.startswith("no answer, after ")


def test_a_command_is_run_until_its_output_is_right(claim):
    result = claim("- cmd: { run: printf x >> tally; cat tally, expect_output: xxx, retry: 60 }")
    assert result.status == "passed"
    assert result.detail.steps[0].transcript.result.startswith("exit 0, after 3 tries in ")


@pytest.mark.parametrize(("elapsed", "pause"), [(0, 0.05), (2, 0.2), (50, 2), (59.5, 0.5)])
def test_the_pause_grows_and_never_passes_the_limit(elapsed, pause):
    assert pause_after(elapsed, 60) == pause
