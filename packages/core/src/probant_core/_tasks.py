"""Helpers for asyncio tasks: work that must finish, and work that nobody waits for yet."""

import asyncio
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def run_to_end(work: Awaitable[T]) -> T:
    """Awaits work that must finish even if the caller is cancelled. The cancellation goes on once it has."""
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    finally:
        await wait_until_done(task)


async def wait_until_done(task: asyncio.Future[Any]) -> None:
    """Waits for a task and ignores cancellations, since some callers cancel again at every await."""
    while not task.done():
        with suppress(asyncio.CancelledError):
            await asyncio.wait([task])


class BackgroundTasks:
    """Work that the next check need not wait for, such as closing a browser context or encoding a video."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        """Starts the work. If it fails, `finish` raises its error."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget_if_successful)

    async def finish(self, *, timeout: float | None = None) -> None:
        """Waits for all the work, and cancels what outlasts the timeout."""
        if not self._tasks:
            return
        done, late = await asyncio.wait(self._tasks, timeout=timeout)
        self._tasks.clear()
        for task in late:
            task.cancel()
        await asyncio.gather(*late, return_exceptions=True)
        for task in done:
            task.result()

    def _forget_if_successful(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception() is None:
            self._tasks.discard(task)
