"""A check class that the guard has never heard of is guarded like the others."""

import pytest

from probant_core._guard.compare import changes_between
from probant_core._schema.fields import Json, StepSeconds, Text
from probant_core._steps import STEPS
from probant_core._steps.base import Check
from support.plans import claim_with, load


class ExpectStored(Check[str]):
    key = "expect_stored"
    example = "expect_stored: cart"
    main = "name"

    name: Text
    value: Json = None
    absent: bool = False
    retry: StepSeconds | None = None

    @property
    def negative(self):
        return self.absent

    @property
    def subject(self):
        return self.name


PRESENT = "expect_stored: cart"
ABSENT = "expect_stored: { name: cart, absent: true }"


def changes(old, new):
    return [change.what for change in changes_between(load(claim_with(*old)), load(claim_with(*new)))]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(STEPS, ExpectStored.key, ExpectStored)


WEAKENINGS = {
    "removed": ([PRESENT], [], "was removed"),
    "edited": ([PRESENT], ["expect_stored: other"], "became"),
    "no longer expects null": (["expect_stored: { name: cart, value: null }"], [PRESENT], "became"),
    "retried": ([PRESENT], ["expect_stored: { name: cart, retry: 9 }"], "gained retry"),
    "preceded by an action": ([PRESENT], ["click: Add", PRESENT], "was put before"),
    "negative, given a timeout": ([ABSENT], [ABSENT.replace(" }", ", timeout: 9 }")], "gained its own timeout"),
    "negative, delayed": ([ABSENT], ["wait: 9000", ABSENT], "error to go away"),
    "negative, made to wait": ([ABSENT], [PRESENT, ABSENT], "error to go away"),
}


@pytest.mark.parametrize(("old", "new", "words"), WEAKENINGS.values(), ids=WEAKENINGS)
def test_weakening_it_is_flagged(old, new, words):
    (what,) = changes(old, new)
    assert words in what


def test_adding_it_or_rewriting_it_is_free():
    assert changes([], [PRESENT]) == []
    assert changes([PRESENT], ["expect_stored: { name: cart, absent: false, timeout: 9 }"]) == []
