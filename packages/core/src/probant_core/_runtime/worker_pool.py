"""Runs checks, several at once."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class WorkerPool(Generic[Item]):
    """Hands out checks in order, and knows which of them ran at the same time and so share the app's log."""

    def __init__(self, items: Iterable[Item], size: int) -> None:
        self._waiting = deque(items)
        self._size = size
        self._running: set[str] = set()
        self._overlapped: set[str] = set()

    @property
    def next_item(self) -> Item | None:
        """The one that a worker will take next."""
        return self._waiting[0] if self._waiting else None

    async def run(self, work: Callable[[Item], Awaitable[None]]) -> None:
        """Calls `work` for every item. An error in one cancels the others."""

        async def worker() -> None:
            while self._waiting:
                await work(self._waiting.popleft())

        async with asyncio.TaskGroup() as group:
            for _ in range(min(self._size, len(self._waiting))):
                group.create_task(worker())

    def started(self, check_id: str) -> None:
        """Notes that a check has begun to use the app."""
        self._running.add(check_id)
        if len(self._running) > 1:
            self._overlapped |= self._running

    def finished(self, check_id: str) -> bool:
        """Notes that it has ended, and returns whether another ran meanwhile."""
        self._running.discard(check_id)
        return check_id in self._overlapped
