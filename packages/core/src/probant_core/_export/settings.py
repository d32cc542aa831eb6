"""Screens, browser settings and time limits, as Playwright names them."""

from collections.abc import Iterable

from probant_core._export.syntax import array, string
from probant_core._schema.browser import BrowserSettings
from probant_core._schema.viewport import Screen
from probant_core._steps.base import PlacedStep, Step
from probant_core._steps.navigation import Wait
from probant_core._steps.retry import RetryableCheck

_SPARE_SECONDS = 30


def context_options(screen: Screen, browser: BrowserSettings) -> dict[str, str]:
    """The code for each option of a browser context."""
    texts = {"locale": browser.locale, "timezoneId": browser.timezone, "colorScheme": browser.color_scheme}
    flags = {"isMobile": screen.phone, "hasTouch": screen.phone, "ignoreHTTPSErrors": browser.ignore_https_errors}
    return {
        "viewport": f"{{ width: {screen.width}, height: {screen.height} }}",
        **{name: str(flag).lower() for name, flag in flags.items() if flag is not None},
        **{name: string(text) for name, text in texts.items() if text is not None},
        **({} if browser.permissions is None else {"permissions": array(map(string, browser.permissions))}),
    }


def time_for(steps: Iterable[PlacedStep], timeout: float) -> int:
    """Milliseconds in which each step can take all its time, so that only the steps' own time-outs decide."""
    return round(1000 * (_SPARE_SECONDS + sum(_seconds(placed.step, timeout) for placed in steps)))


def _seconds(step: Step, timeout: float) -> float:
    if isinstance(step, Wait):
        return step.ms / 1000
    retry = step.retry if isinstance(step, RetryableCheck) else None
    return (step.timeout or max(step.own_timeout or 0, timeout)) + (retry or 0)
