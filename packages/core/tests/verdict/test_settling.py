import pytest

from probant_core._schema.facts import Request
from probant_core._schema.manifest import Mismatch
from probant_core._verdict.elements import Element
from probant_core._verdict.settling import Sightings, WaitPolicy, wait_policy_for, waits_for_request, waits_for_work

CLICKS = {
    "a button that was there can wait": ('button "Star"', "", WaitPolicy.FULL),
    "one that just came may go again": ('button "Keep it"', "appeared", WaitPolicy.SKIP_TIMERS),
    "unless it loads a page": ('link "Cart"', "appeared navigates", WaitPolicy.FULL),
    "or reads as if it did": ('button "Continue"', "appeared", WaitPolicy.FULL),
    "typing may have started a save": ('button "Undo"', "appeared after_typing", WaitPolicy.FULL),
    "an undo lets its request finish": ('button "Undo"', "appeared", WaitPolicy.SKIP_TIMERS),
    "until its time is nearly up": ('button "Undo"', "appeared timer_due", WaitPolicy.SKIP_REQUESTS),
    "even as a link": ('link "Undo"', "appeared navigates", WaitPolicy.SKIP_TIMERS),
    "a cancel is for the request in flight": ('button "Cancel upload"', "appeared", WaitPolicy.SKIP_REQUESTS),
    "but not a form's own": ('link "Cancel"', "navigates", WaitPolicy.FULL),
}


@pytest.mark.parametrize(("summary", "facts", "policy"), CLICKS.values(), ids=CLICKS)
def test_how_long_a_click_can_wait(summary, facts, policy):
    flags = {name: name in facts for name in ("appeared", "after_typing", "timer_due")}
    assert wait_policy_for(Element(summary, navigates="navigates" in facts), **flags) is policy


@pytest.mark.parametrize("target", [None, Element('button "Undo"', visible=False)])
def test_a_target_that_is_not_there_is_in_no_hurry(target):
    assert wait_policy_for(target, appeared=True, after_typing=False, timer_due=True) is WaitPolicy.FULL


def test_haste_skips_long_waits_only():
    assert waits_for_work("pause", WaitPolicy.FULL, to_the_end=False)
    assert not waits_for_work("pause", WaitPolicy.SKIP_TIMERS, to_the_end=False)
    assert waits_for_work("timer", WaitPolicy.SKIP_REQUESTS, to_the_end=False)
    assert waits_for_request(Request(), WaitPolicy.SKIP_TIMERS)
    assert not waits_for_request(Request(), WaitPolicy.SKIP_REQUESTS)
    assert waits_for_request(Request(kind="script"), WaitPolicy.SKIP_REQUESTS)


@pytest.mark.parametrize("to_the_end", [True, False])
def test_a_loop_is_waited_for_only_at_the_end(to_the_end):
    assert waits_for_work("loop", WaitPolicy.FULL, to_the_end=to_the_end) is to_the_end


# Each look: its time, whether the text was there, and how many requests had begun or ended.
LOOKS = {
    "a toast goes by itself": ([(0, True, 1), (1.4, True, 1), (1.5, False, 1)], True),
    "a spinner goes with its request": ([(0, True, 1), (1.4, True, 1), (1.5, False, 2)], False),
    "or a moment after it": ([(0, True, 1), (1.4, True, 2), (2, False, 2)], False),
    "an early answer accounts for nothing": ([(0, True, 1), (0.1, True, 2), (1.5, False, 2)], True),
    "nothing was seen": ([(0, False, 1), (2, False, 1)], False),
}


@pytest.mark.parametrize(("looks", "toast"), LOOKS.values(), ids=LOOKS)
def test_telling_a_toast_from_a_spinner(looks, toast):
    sightings = Sightings()
    seen = Mismatch(message="there")
    gone = [sightings.went_by_itself(seen if there else None, now, changes) for now, there, changes in looks]
    assert any(gone) is toast
