"""Chromium heeds only the last --disable-features and the last --enable-features that it is given."""

from contextlib import suppress

import psutil


def test_our_switches_undo_none_of_playwrights(claim):
    assert claim("- goto: /\n- expect_text: Home").status == "passed"
    words = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "--remote-debugging-pipe" in (line := " ".join(child.cmdline())) and "--type=" not in line:
                words = line.split()
    switches = [word.partition("=")[0] for word in words]
    assert (switches.count("--disable-features"), switches.count("--enable-features")) == (1, 1)
