"""A run's progress, as MCP notifications."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import probant_core
from probant_core import members

_HEARTBEAT_S = 15
"""The longest silence. Some clients give up on a call that stays silent."""


class ProgressReporter:
    """Sends the number of finished checks. MCP wants it to rise each time, so any other event adds a fraction."""

    def __init__(self, send: Callable[[float, float | None, str], Awaitable[None]]) -> None:
        self._send = send
        self._events: asyncio.Queue[probant_core.Progress] = asyncio.Queue()
        self._total = self._finished = self._events_since = 0

    def on_progress(self, event: probant_core.Progress) -> None:
        """The listener to give a run."""
        self._events.put_nowait(event)

    async def keep_reporting(self) -> None:
        """Sends a notification for each event, and a heartbeat in between, until it is cancelled."""
        while True:
            message: str | None = "Still working"
            with suppress(TimeoutError):
                async with asyncio.timeout(_HEARTBEAT_S):
                    message = self._count(await self._events.get())
            if message:
                progress = self._finished + self._events_since / (self._events_since + 100)
                total = self._total if self._total >= max(progress, 1) else None
                self._events_since += 1
                with suppress(Exception):  # A client that has gone must not cost the run.
                    await self._send(progress, total, message)

    def _count(self, event: probant_core.Progress) -> str | None:
        """Updates the counts, and returns the message for this event, if it has one."""
        match event:
            case probant_core.ChecksFound():
                self._total += event.count
            case probant_core.CheckFinished():
                self._finished, self._events_since = self._finished + 1, 0
                return members.plain(f"{event.id} {event.status.replace('_', ' ')}")
            case probant_core.Notice():
                return members.plain(event.text)
        return None
