"""Playwright's driver, which can be ended with its browser whatever state either is in."""

import asyncio
import locale
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from platformdirs import user_cache_path
from playwright import async_api as pw

from probant_core._process import DriverProcess
from probant_core._process.model_keys import environment_without_keys

_LONGEST_TEMP = 60
"""Chromium with a window puts a socket in its temporary folder, and does not start if that path is too long."""

# When its driver dies, Playwright drops a future that holds this error. The report tells of the crash.
logging.getLogger("asyncio").addFilter(lambda record: "while reading from the driver" not in record.getMessage())


class PlaywrightDriver:
    """It serves one browser. Once it is stopped, every call that is waiting for either fails."""

    def __init__(self) -> None:
        self.on_stop: Callable[[], None] = lambda: None
        # With its compiled code kept, the driver starts in two thirds of the time.
        cache = os.environ.get("NODE_COMPILE_CACHE") or str(user_cache_path("probant", appauthor=False) / "driver")
        self.process = DriverProcess({"NODE_COMPILE_CACHE": cache, **_utf8()})
        with self.process.expected():
            self._starting = asyncio.create_task(pw.async_playwright().start())
        self._watching = asyncio.create_task(self._recorder())
        self._stopping: asyncio.Task[None] | None = None

    async def started(self) -> pw.Playwright:
        return await asyncio.shield(self._starting)

    def browser_environment(self) -> dict[str, Any] | None:
        """None for the driver's own."""
        return environment_without_keys() | _utf8() if len(os.fsencode(self.process.folder)) > _LONGEST_TEMP else None

    def stop(self, patience: float = 0) -> "asyncio.Future[None]":
        """Gives it that many seconds to close its browser, and kills what is left. This goes on if not awaited."""
        if self._stopping is None:
            self._stopping = asyncio.create_task(self._stop(patience))
            self._watching.cancel()
            self.on_stop()
        return asyncio.shield(self._stopping)

    async def _recorder(self) -> None:
        await self.process.left_suspended()
        self.stop()

    async def _stop(self, patience: float) -> None:
        async def leave() -> None:
            await (await self._starting).stop()

        leaving = asyncio.create_task(leave())
        leaving.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([leaving], timeout=patience)
        await self.process.end()
        await asyncio.wait([leaving], timeout=2)


def _utf8() -> dict[str, str]:
    """Under any other locale, Chromium on Linux drops an upload whose path is not ASCII."""
    return {"LC_ALL": "C.UTF-8"} if sys.platform == "linux" and locale.getencoding() != "UTF-8" else {}
