"""All that probant assumes about Playwright beyond its documented API: private fields, files and error wordings.

Core's `tests/browser/test_playwright_internals.py` checks them. Importing this does not load Playwright.
"""

from __future__ import annotations

import asyncio
import json
import logging
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from probant_core._process.playwright_files import playwright_downloads, playwright_package

if TYPE_CHECKING:
    from playwright import async_api as pw

Spawn = Callable[..., Awaitable[Any]]

ENABLED_FEATURES = "CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies"
"""The Chromium features that Playwright turns on. Chromium heeds only the last `--enable-features`, which is ours."""

_driver_spawn: ContextVar[Spawn | None] = ContextVar("driver_spawn", default=None)
_drivers_starting: Counter[asyncio.AbstractEventLoop] = Counter()

_PAGE_REPLACED = (
    "context was destroyed|navigat|has been closed|detached|Cannot find context|Promise was collected|Not attached"
)
_NAVIGATION_ANSWERED = "Download is starting|ERR_HTTP_RESPONSE_CODE_FAILURE|interrupted by another navigation"
_ACTION_BLOCKER = r"- (<.+ intercepts pointer events|element is (?:not \w+|outside of the viewport))"
_EXECUTABLES = {
    "chromium-headless-shell": ("*/chrome-headless-shell", "*/chrome-headless-shell.exe", "*/headless_shell"),
    "chromium": ("*/chrome", "*/chrome.exe", "*/*.app/Contents/MacOS/*"),
}


def release_request(raw: pw.Request) -> None:
    """Drops the body and headers of a request that has ended: Playwright keeps the last 10,000 in our memory."""
    with suppress(AttributeError, KeyError):  # If the fields change, the data is merely kept.
        request: Any = raw._impl_obj
        request._initializer["postData"] = None
        if raw.resource_type not in ("document", "script"):  # These lead to the build's commit and to source maps.
            for message in filter(None, (request, request._response)):
                message._initializer["headers"].clear()
                message._provisional_headers._headers_map.clear()


@contextmanager
def intercept_driver_spawn(spawn: Spawn) -> Iterator[None]:
    """Has `spawn` start the driver that this task starts. It is given the loop's `subprocess_exec` and its arguments.

    Playwright takes no options for its driver, and a change to our own environment would reach other tasks' children.
    """
    loop = asyncio.get_running_loop()
    if not _drivers_starting[loop]:
        vars(loop)["subprocess_exec"] = partial(_subprocess_exec, loop.subprocess_exec)
    _drivers_starting[loop] += 1
    token = _driver_spawn.set(spawn)
    try:
        yield
    finally:
        _driver_spawn.reset(token)
        _drivers_starting[loop] -= 1
        if not _drivers_starting[loop]:
            del vars(loop)["subprocess_exec"], _drivers_starting[loop]


async def _subprocess_exec(original: Spawn, *arguments: Any, **options: Any) -> Any:
    if spawn := _driver_spawn.get():
        return await spawn(original, *arguments, **options)
    return await original(*arguments, **options)


def hide_dead_driver_error() -> None:
    """Stops asyncio from logging the future that Playwright drops when its driver dies. The report names the crash."""
    logging.getLogger("asyncio").addFilter(_is_not_about_the_driver)


def _is_not_about_the_driver(record: logging.LogRecord) -> bool:
    return "while reading from the driver" not in record.getMessage()


def downloaded_browsers(*, headed: bool) -> Iterator[Path]:
    """The Chromium programs that `playwright install` has downloaded for this Playwright, the headless shell first."""
    builds = json.loads((playwright_package() / "browsers.json").read_text(encoding="utf-8"))["browsers"]
    revisions = {build["name"]: build["revision"] for build in builds}
    for name, patterns in _EXECUTABLES.items():
        folder = playwright_downloads() / f"{name.replace('-', '_')}-{revisions.get(name)}"
        if not (headed and "headless" in name) and (folder / "INSTALLATION_COMPLETE").exists():
            for pattern in patterns:
                yield from folder.glob(pattern)


def download_progress(output: bytes) -> str | None:
    """The last figure in some output of `playwright install`, such as `40% of 110 MiB`."""
    found: list[bytes] = re.findall(rb"\d+% of [\d.]+ ?\w+", output)
    return found[-1].decode() if found else None


def short_message(error: pw.Error) -> str:
    """The first line of an error, without the name of the call."""
    return re.sub(r"^\w+\.\w+: (Error: )?", "", error.message).partition("\n")[0]


def without_call_log(error: Exception) -> str:
    """An error's whole text, up to the log that Playwright appends."""
    return str(error).partition("Call log")[0]


def page_was_replaced(error: pw.Error) -> bool:
    """Whether a call failed only because its document or tab was replaced."""
    first_line = error.message.partition("\n")[0]
    if "selector" in first_line:  # It may quote one, such as `.navigation[`.
        return False
    return re.search(_PAGE_REPLACED, first_line, re.IGNORECASE) is not None


def navigation_was_answered(error: pw.Error) -> bool:
    """Whether a failed navigation led to a download, an error status with no body, or straight on to another page."""
    return re.search(_NAVIGATION_ANSWERED, error.message) is not None


def action_blocker(error: pw.Error) -> str | None:
    """What an action that timed out was last waiting for, such as `it is not stable`."""
    found: list[str] = re.findall(_ACTION_BLOCKER, error.message)
    if not found:
        return None
    cover = re.match(r"<[^>]*>", found[-1])
    return f"it is covered by {cover[0]}" if cover else found[-1].replace("element", "it", 1)


def launch_problem(error: Exception) -> Literal["no_space", "no_screen", "unknown"]:
    """Why a browser did not start."""
    if re.search("ENOSPC|No space left", str(error)):
        return "no_space"
    return "no_screen" if re.search("X ?server|DISPLAY", str(error), re.IGNORECASE) else "unknown"


def launch_output(error: Exception) -> list[str]:
    """What a browser that did not start wrote to stderr, or else the error's first line."""
    return re.findall(r"\[err\] (.+)", str(error)) or str(error).splitlines()[:1]
