"""Which of several matches a step means."""

import pytest

from probant_core._verdict.elements import Element, best, only_one

CASES = {
    "the right kind beats a visible one": (Element(visible=False), Element(usable=False)),
    "visible beats exact": (Element(), Element(visible=False, exactness=2)),
    "transparent beats absent": (Element(visible=False), Element(visible=False, rendered=False)),
    "in front of a dialog beats exact": (Element(), Element(inert=True, exactness=2)),
    "exact beats enabled": (Element(exactness=1, enabled=False), Element()),
    "enabled beats disabled": (Element(), Element(enabled=False)),
}


@pytest.mark.parametrize(("winner", "loser"), CASES.values(), ids=CASES)
def test_rank(winner, loser):
    assert best([loser, winner, loser]) == [winner]


def test_context_is_shown_only_where_it_tells_twins_apart():
    found = [Element("a", "one"), Element("a", "two"), Element("b", "one"), Element("c", "x"), Element("c", "x")]
    assert only_one(found, "element").near == ('a in "one"', 'a in "two"', "b", "c", "c")
    assert only_one(found[:1], "element") is None
    assert only_one([], "field").message == "no visible field matches"
