"""How tests of the project's suite come out in each report."""

import io
from xml.etree.ElementTree import fromstring

import pytest
from PIL import Image

from probant_core._render.contact import contact_sheet
from probant_core._render.escape import manifest_json
from probant_core._render.junit import junit_report
from probant_core._render.markdown import markdown_report
from probant_core._render.runner_errors import parse
from probant_core._render.short import LIMIT, short_report
from probant_core._schema.base import Source
from probant_core._schema.manifest import ClaimDetail, Manifest
from probant_core._schema.suite import AttemptResult, Failure, SuiteDetail
from support.manifests import APP_LOG, SPEC, failed_attempt, manifest, passed, suite_test

RUN = manifest(
    suite_test("the list loads"),
    suite_test("a note is counted", failed_attempt(1), failed_attempt(2, app_log=APP_LOG)),
    suite_test("search, by word", failed_attempt(), AttemptResult(status="passed")),
)
COVERED_BUTTON = """\
Error: locator.click: Test timeout of 900ms exceeded.
Call log:
  - waiting for getByRole('button')
    - locator resolved to <button>Add</button>
  - attempting click action
    2 × waiting for element to be visible, enabled and stable
      - element is visible, enabled and stable
      - scrolling into view if needed
      - done scrolling
      - <div id="veil"></div> intercepts pointer events
    - retrying click action
    - waiting 20ms
    7 × waiting for element to be visible, enabled and stable
      - <div id="veil"></div> intercepts pointer events
"""


def test_the_short_report_gives_names_and_what_fixes_the_failure():
    assert short_report(RUN, "out").partition("\n\nagain: ")[0].splitlines()[1:] == [
        "passed: the list loads; search, by word",
        "note: search, by word: flaky: it passed on attempt 2, after: expect(locator).toHaveText(expected) failed",
        "",
        "failed: a note is counted [chromium]",
        "  expect(locator).toHaveText(expected) failed (e2e/notes.spec.ts:9)",
        '    > await expect(page.getByTestId("count")).toHaveText("1 note");',
        '    expected: "1 note"',
        '    actual: "No notes"',
        "  call log:",
        '    locator resolved to <p data-testid="count">No notes</p>',
        "  app.log at that moment:",
        '      File "app.py", line 48, in add_note',
        '        store.add(payload["text"])',
        "    KeyError: 'text'",
        "  attempts: failed, failed",
        "  in evidence/t-5c1e/: 2-screenshot.png, 2-video.webm, 2-trace.zip",
        "  left out: 9 log lines",
    ]


def test_a_time_out_is_reported_once_with_what_stood_in_the_way():
    errors = (
        Failure(message="Test timeout of 900ms exceeded."),
        Failure(message=COVERED_BUTTON, source=Source(file=SPEC, line=3)),
    )
    attempt = AttemptResult(status="timed_out", errors=errors, app_log='"GET /notes HTTP/1.1" 200 -')
    assert short_report(manifest(suite_test("adds", attempt)), "out").split("\n\n")[1].splitlines()[1:] == [
        "  locator.click: Test timeout of 900ms exceeded. (e2e/notes.spec.ts:3)",
        "  call log:",
        "    waiting for getByRole('button')",
        "    locator resolved to <button>Add</button>",
        '    <div id="veil"></div> intercepts pointer events',
    ]


MESSAGES = {
    "pytest-playwright": (
        "AssertionError: Locator expected to have text 'A'\nActual value: B \nCall log:\n  - waiting for x",
        ([("actual", "B")], [], ["waiting for x"]),
    ),
    "an older release": (
        "Error: x\nCall log:\nLocatorAssertions.to_have_text with timeout 7ms\n  - waiting for x\n  -   a\n  -   a",
        ([], [], ["waiting for x", "a"]),
    ),
    "a length keeps its word": ("Error: x\nExpected length: 2", ([("expected", "length 2")], [], [])),
    "a diff stays whole": (
        "Error: x\n- Expected  - 1\n+ Received  + 1",
        ([], ["- Expected  - 1", "+ Received  + 1"], []),
    ),
    "a request's headers go": (
        "Error: x\nCall log:\n  - → GET /a\n    - accept: */*\n  - ← 500 Oops\n\nResponse text:\nfull",
        ([], ["Response text:", "full"], ["→ GET /a", "← 500 Oops"]),
    ),
    "nothing": ("", ([], [], [])),
}


@pytest.mark.parametrize(("text", "parts"), MESSAGES.values(), ids=MESSAGES)
def test_a_runners_error_is_parsed(text, parts):
    message = parse(text)
    assert (message.values, message.rest, message.calls) == parts


def test_projects_are_named_where_they_tell_tests_apart():
    run = manifest(suite_test("loads"), suite_test("loads", project="phone"))
    assert "passed: loads [chromium]; loads [phone]" in short_report(run, "out")


def test_a_failure_without_an_error_shows_its_reason():
    run = manifest(suite_test("known bug", status="failed", reason="It was expected to fail, but passed."))
    assert "\n  It was expected to fail, but passed.\n" in short_report(run, "out")


def test_an_expected_failure_does_not_pass_for_a_working_feature():
    detail = SuiteDetail(expected_to_fail=True, attempts=(AttemptResult(status="failed"),))
    report = short_report(manifest(suite_test("exports", detail=detail)), "out")
    assert "note: exports: it failed, as it is marked to" in report


def test_a_large_suite_stays_within_the_bound():
    tests = [suite_test(f"{number} {'é' * 300}", *[failed_attempt()] * (number % 2)) for number in range(400)]
    assert len(short_report(manifest(*tests), "out").encode()) < LIMIT


def test_markdown_and_junit_have_the_snippet_and_the_command_for_the_trace():
    markdown, cases = markdown_report(RUN), list(fromstring(junit_report(RUN)).iter("testcase"))
    assert "### Failed: a note is counted \\[chromium\\]" in markdown
    assert RUN.checks[0].id not in markdown
    assert (cases[1].get("name"), cases[1].get("classname")) == ("a note is counted [chromium]", SPEC)
    assert "flaky" in cases[2].findtext("system-out")
    for text in (markdown, cases[1].findtext("failure")):
        assert "     8 |   await page.reload();\n  >  9 |   await expect" in text
        assert "npx playwright show-trace evidence/t-5c1e/2-trace.zip" in text


def test_passing_tests_take_a_line_of_the_contact_sheet_and_not_a_tile(tmp_path):
    def height(count):
        run = manifest(*(suite_test(f"test {number}") for number in range(count)))
        return Image.open(io.BytesIO(contact_sheet(run, tmp_path))).height

    assert height(1) < 150
    assert height(20) - height(10) == 240


def test_the_manifest_keeps_each_details_tag_even_if_all_else_is_default():
    run = manifest(*RUN.checks, passed(detail=ClaimDetail()), suite_test("bare", detail=SuiteDetail()))
    assert Manifest.model_validate_json(manifest_json(run)) == run
