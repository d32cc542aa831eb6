"""Notes a browser, a page or a driver that goes down under a test, which pytest would report as that test's failure."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from playwright import sync_api as api

from .link import SETTINGS

_LONGEST_TEMP = 60  # Chromium with a window puts a socket there.

_browsers: list[api.Browser] = []
_pages_crashed: list[api.Page] = []


def start_driver(original: Callable[..., Any], *arguments: Any) -> Any:
    """One that is killed leaves its browsers' folders, so they go in one that probant removes. Tests keep TMPDIR."""
    scratch = str(Path(SETTINGS["journal"]).parents[1])
    names = ("TMPDIR", "TEMP", "TMP") if len(os.fsencode(scratch)) <= _LONGEST_TEMP else ()
    with patch.dict(os.environ, dict.fromkeys(names, scratch)):
        return original(*arguments)


def watch_browser(browser: api.Browser) -> None:
    _browsers.append(browser)


def watch_page(page: api.Page) -> None:
    page.on("crash", lambda crashed: _pages_crashed.append(crashed))


def forget(browser: api.Browser | None = None) -> None:
    """It is about to be closed on purpose, or they all are."""
    _browsers[:] = [each for each in _browsers if _is_down(each) or browser not in (None, each)]


def take() -> bool:
    """Whether a page has crashed since this was last asked, or a browser ever has: later tests share that one."""
    crashed = bool(_pages_crashed) or any(map(_is_down, _browsers))
    _pages_crashed.clear()
    return crashed


def _is_down(browser: api.Browser) -> bool:
    """Nothing public says that the driver has gone."""
    connection = getattr(browser._impl_obj, "_connection", None)
    return not browser.is_connected() or bool(getattr(connection, "_closed_error", None))
