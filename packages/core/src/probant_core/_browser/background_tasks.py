"""Runs the work that a browser event calls for, such as answering a dialog or reading a response's body."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright import async_api as pw


class BackgroundTasks:
    """A group of tasks that nobody awaits. Each may fail quietly, since its page may have gone."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        """Runs a coroutine in a task of its own."""

        async def run() -> None:
            with suppress(pw.Error, TimeoutError):
                await work

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # It may be cancelled before it has begun.

    async def wait(self, timeout: float) -> None:
        """Waits until those that are running have ended, for that many seconds at most."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=timeout)

    def cancel(self) -> None:
        """Cancels those that are running."""
        for task in self._tasks:
            task.cancel()


def ignore_error(task: asyncio.Task[Any]) -> None:
    """A done callback that keeps asyncio from logging the error of a task that nobody may await."""
    if not task.cancelled():
        task.exception()
