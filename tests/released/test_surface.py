"""A program that was written against a release works with every later one."""

import re
from pathlib import Path

from released.surface import library, pinned, surface

import probant_core

PAGE = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")


def test_nothing_that_was_promised_has_gone():
    assert sorted(pinned() - surface()) == [], "Programs rely on these. See Compatibility in CONTRIBUTING.md."


def test_what_is_new_is_pinned():
    assert sorted(surface() - pinned()) == [], "If users may rely on these: uv run tests/released/surface.py"


def test_the_page_names_all_that_the_library_promises():
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", PAGE.partition("## Reference")[2]))))
    lines = [line for line in library() if "Options[" not in line and "enter__" not in line]
    promised = {name for line in lines for name in re.findall(r"[A-Za-z]\w*", line.partition(" is ")[0])}
    assert promised - quoted == {"python"}
    assert set(re.findall(r"^\| `([A-Z]\w+)`", PAGE, re.MULTILINE)) <= set(probant_core.__all__)
