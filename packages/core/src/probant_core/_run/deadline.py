"""Ends a run's work when its time is up or it is told to stop."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from probant_core._schema.manifest import Blocker

CANCELLED = Blocker(cause="cancelled", reason="The run was cancelled.", remedy="Run it again to check the rest.")


class Deadline:
    """One for a run, base and head together."""

    def __init__(self, limit: float | None, stop: asyncio.Event) -> None:
        self.stopped: Blocker | None = None
        """Why the work was cut short. It is set before the work learns of it."""
        self._limit = limit
        self._stop = stop

    async def run(self, job: Coroutine[Any, Any, None]) -> None:
        """Returns, or lets a cancellation through, only once the job has cleaned up after itself."""
        work, stopping = asyncio.create_task(job), asyncio.create_task(self._stop.wait())
        try:
            if not (await asyncio.wait([work, stopping], timeout=self._limit, return_when=asyncio.FIRST_COMPLETED))[0]:
                reason = f"The run reached its limit of {self._limit:g} s."
                self.stopped = Blocker(cause="timeout", reason=reason, remedy="Raise --timeout, or run fewer checks.")
        finally:
            stopping.cancel()
            if work.cancel():
                self.stopped = self.stopped or CANCELLED
                while not work.done():
                    with suppress(asyncio.CancelledError):  # Some callers cancel again at every await.
                        await asyncio.wait([work])
        if not work.cancelled():
            work.result()
