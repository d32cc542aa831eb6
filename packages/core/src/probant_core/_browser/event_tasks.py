"""Runs the work that a browser event calls for, such as answering a dialog or reading a response's body."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright import async_api as pw

from probant_core._tasks import BackgroundTasks


class EventTasks(BackgroundTasks):
    """Tasks that nobody finishes. Playwright's errors are dropped, as a page may have gone, and asyncio logs others."""

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        async def run() -> None:
            with suppress(pw.Error, TimeoutError):
                await work

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # It may be cancelled before it has begun.
