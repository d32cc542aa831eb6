"""Matching words, and showing the part of a page that matters."""

import pytest

from probant_core._verdict.text import SEAM, PageText, around, closest


@pytest.mark.parametrize(
    ("page", "text", "found"),
    [
        (PageText("a \n\xa0 b"), "a  b", True),
        (PageText("Saved"), "saved", False),
        (PageText("Saved", "SAVED"), "SAVED", True),
        (PageText("hy\u00adphen cafe\u0301"), "hyphen café", True),
        (PageText(f"5{SEAM}kg"), "5kg", True),
        (PageText(f"5{SEAM}kg"), "5 kg", True),
        (PageText("5\nkg"), "5kg", False),
        (PageText("a.c"), "a.*", False),
        (PageText(f"a{SEAM}" * 200_000), "a a b", False),
    ],
    ids=range(9),
)
def test_what_a_page_contains(page, text, found):
    assert page.contains(text) is found


def test_an_excerpt_is_whole_words_around_the_likest_part():
    page = PageText("wordy " * 99 + "\nNote was saved\n" + "wordy " * 99)
    excerpt = page.excerpt("Note is saved")
    assert set(excerpt.strip("…").split()) == {"wordy", "/", "Note", "was", "saved"}
    assert excerpt[0] == excerpt[-1] == "…"
    assert page.near("Note is saved") == ('"Note was saved"',)


def test_with_nothing_alike_an_excerpt_is_the_start():
    assert around("zzzz", "one two three four five six seven eight", 25) == "one two three four five…"


def test_another_case_is_pointed_out():
    assert "case counts" in PageText("SAVED").near("Saved")[0]


def test_closest_puts_the_best_first():
    assert closest("Sign in", ["Help", "Sign up", "Sign in now"], 3) == ["Sign in now", "Sign up"]
