"""What probant adds to the command line that Playwright gives Chromium."""

import re
from contextlib import suppress

from probant_core._process.playwright_files import playwright_package

_STAY_LOCAL = ("--autofill-server-url=about:blank", "--component-updater=url-source=about:blank")
"""Or a full Chromium asks Google about a page's forms, and for updates."""
_COSTLY = "RenderDocument"
"""A new frame and compositor for every document, which no page can tell from the old ones."""


def switches() -> list[str]:
    """A later --disable-features replaces Playwright's, so it is given only if their list can be repeated in it."""
    theirs = _disabled_by_playwright()
    return [*_STAY_LOCAL, *([f"--disable-features={','.join([*theirs, _COSTLY])}"] if theirs else [])]


def _disabled_by_playwright() -> list[str]:
    with suppress(OSError):
        source = (playwright_package() / "lib" / "coreBundle.js").read_bytes()
        if listed := re.search(rb'disabledFeatures = \[((?:\s|//.*\n|"\w+",?)++)\]', source):
            return re.findall(r'^\s*"(\w+)"', listed[1].decode(errors="replace"), re.MULTILINE)
    return []
