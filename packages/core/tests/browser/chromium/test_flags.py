"""Chromium heeds only the last --disable-features that it is given."""

from contextlib import suppress

import psutil


def test_our_switches_undo_none_of_playwrights(claim):
    assert claim("- goto: /\n- expect_text: Home").status == "passed"
    words = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "--remote-debugging-pipe" in (line := " ".join(child.cmdline())) and "--type=" not in line:
                words = line.split()
    theirs, ours = (word for word in words if word.startswith("--disable-features="))
    assert ours == f"{theirs},RenderDocument"
