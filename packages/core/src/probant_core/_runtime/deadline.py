"""Stops a run when its time is up or its caller asks."""

import asyncio
import time
from collections.abc import Coroutine
from datetime import UTC, datetime
from typing import Any

from probant_core._schema.manifest import Blocker
from probant_core._tasks import wait_until_done

CANCELLED = Blocker(cause="cancelled", reason="The run was cancelled.", remedy="Run it again to check the rest.")


class Deadline:
    """The clock, the time limit and the stop signal of a whole run, base and head together."""

    def __init__(self, timeout: float | None, stop: asyncio.Event) -> None:
        self.started_at = datetime.now(UTC)
        self.stopped: Blocker | None = None
        """Why the work was cut short. It is set before the work is cancelled."""
        self._timeout = timeout
        self._stop = stop
        self._began = time.monotonic()

    @property
    def elapsed_ms(self) -> int:
        """The time since the run began."""
        return round((time.monotonic() - self._began) * 1000)

    def stop_reason(self) -> Blocker:
        """Why a check did not get to its end."""
        return self.stopped or CANCELLED

    async def run(self, job: Coroutine[Any, Any, None]) -> None:
        """Runs the job within the limit. It returns, or lets a cancellation through, once the job has cleaned up."""
        work = asyncio.create_task(job)
        stopping = asyncio.create_task(self._stop.wait())
        try:
            done, _ = await asyncio.wait([work, stopping], timeout=self._timeout, return_when=asyncio.FIRST_COMPLETED)
            if not done:
                reason = f"The run reached its limit of {self._timeout:g} s."
                self.stopped = Blocker(cause="timeout", reason=reason, remedy="Raise --timeout, or run fewer checks.")
        finally:
            stopping.cancel()
            if not work.done():
                self.stopped = self.stop_reason()
                work.cancel()
                await wait_until_done(work)
        if not work.cancelled():
            work.result()
