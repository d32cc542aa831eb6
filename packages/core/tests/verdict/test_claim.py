import pytest

from probant_core._schema.base import Source
from probant_core._schema.facts import PageEvent, Request
from probant_core._schema.manifest import Mismatch, StepResult
from probant_core._verdict.claim import MOST_EVENTS, is_fault, list_events, why_failed

APP = "http://app.test"

SEEN = {
    "a 5xx": (Request(url=f"{APP}/a", status=500), True),
    "a mock's": (Request(url=f"{APP}/a", status=500, mocked=True), False),
    "a declared one": (Request(url=f"{APP}/a", status=500, expected=True), False),
    "an allowed one": (Request(url=f"{APP}/noise", status=500), False),
    "an uncaught error": (PageEvent("page_error", "TypeError"), True),
    "an allowed error": (PageEvent("page_error", "Error: old widget"), False),
    "a console error": (PageEvent("console", "TypeError"), False),
}


def events(requests=(), page_events=(), pending=()):
    return list_events(requests, page_events, pending, allow=(), origin=APP, began=0)


@pytest.mark.parametrize(("seen", "fault"), SEEN.values(), ids=SEEN)
def test_what_fails_a_claim(seen, fault):
    assert is_fault(seen, ["/noise", "old widget"]) is fault


def test_events_are_in_order_with_repeats_folded():
    requests = [Request("POST", f"{APP}/a", status=500, at=at) for at in (2, 4)]
    listed, left_out = events(requests, [PageEvent("console", "old", at=1)], [Request(url="http://other.test/b", at=3)])
    assert [(event.text, event.count, event.fault) for event in listed] == [
        ("old", 1, False),
        ("POST /a answered 500", 2, True),
        ("GET http://other.test/b had no answer yet", 1, False),
    ]
    assert left_out == 0


def test_noise_never_crowds_out_a_fault():
    noise = [PageEvent("console", f"line {number}") for number in range(100)]
    listed, left_out = events(page_events=[*noise, PageEvent("page_error", "TypeError", at=9)])
    assert (listed[-1].text, len(listed), left_out) == ("TypeError", MOST_EVENTS, 101 - MOST_EVENTS)


def test_a_reason_puts_the_fault_before_the_step():
    source, mismatch = Source(file="plan.yaml", line=1), Mismatch(message="not there")
    step = StepResult(number=2, text="expect_text Saved", source=source, status="failed", mismatch=mismatch)
    listed, _ = events([Request("POST", f"{APP}/a", status=500)])
    assert why_failed([step], listed) == "POST /a answered 500; then step 2, expect_text Saved: not there"
    assert why_failed([], events([Request(url=f"{APP}/a", status=404)])[0]) is None
