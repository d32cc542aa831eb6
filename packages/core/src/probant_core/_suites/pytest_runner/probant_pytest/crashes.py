"""Notices a browser or a driver that goes down under a test, which pytest would report as that test's failure."""

from __future__ import annotations

from playwright.sync_api import Browser

from .internals import driver_has_ended

_browsers: list[Browser] = []


def watch(browser: Browser) -> None:
    _browsers.append(browser)


def expect_close(browser: Browser | None = None) -> None:
    """Stops watching a browser that is about to be closed on purpose, or all browsers. One that crashed stays."""
    _browsers[:] = [each for each in _browsers if _is_down(each) or browser not in (None, each)]


def any_crashed() -> bool:
    """Whether a browser has ever crashed. That counts for later tests too, since they share it."""
    return any(map(_is_down, _browsers))


def _is_down(browser: Browser) -> bool:
    return not browser.is_connected() or driver_has_ended(browser)
