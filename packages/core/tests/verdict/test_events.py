import pytest

from probant_core._schema.check_facts import Observations
from probant_core._schema.facts import PageEvent, Request
from probant_core._verdict.events import MOST_EVENTS, is_fault, list_events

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
    return list_events(
        Observations(bad_requests=requests, page_events=page_events, unanswered_requests=pending, origin=APP)
    )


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
