"""A run's progress, as MCP notifications."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import probant_core
from probant_core import members

_PULSE_S = 15
"""Some clients give up on a call that stays silent."""


class Reporter:
    """Counts finished checks. MCP wants the number to rise each time, so other news adds a fraction."""

    def __init__(self, send: Callable[[float, float | None, str], Awaitable[None]]) -> None:
        self._send = send
        self._events: asyncio.Queue[probant_core.Progress] = asyncio.Queue()
        self._total = self._finished = self._since = 0

    def hear(self, event: probant_core.Progress) -> None:
        """The listener to give a run."""
        self._events.put_nowait(event)

    async def keep_reporting(self) -> None:
        """Until it is cancelled."""
        while True:
            message: str | None = "Still working"
            with suppress(TimeoutError):
                async with asyncio.timeout(_PULSE_S):
                    message = self._take(await self._events.get())
            if message:
                progress = self._finished + self._since / (self._since + 100)
                self._since += 1
                with suppress(Exception):  # A client that has gone must not cost the run.
                    await self._send(progress, self._total if self._total >= max(progress, 1) else None, message)

    def _take(self, event: probant_core.Progress) -> str | None:
        match event:
            case probant_core.ChecksFound():
                self._total += event.count
            case probant_core.CheckFinished():
                self._finished, self._since = self._finished + 1, 0
                return members.plain(f"{event.id} {event.status.replace('_', ' ')}")
            case probant_core.Notice():
                return members.plain(event.text)
        return None
