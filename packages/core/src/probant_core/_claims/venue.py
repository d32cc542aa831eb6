"""What all the checks of a run share."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from probant_core._evidence import Redactor, Spool
from probant_core._plan import Plan
from probant_core._schema.manifest import Blocker
from probant_core._schema.options import RunOptions
from probant_core._schema.progress import Listener
from probant_core._target import Address

if TYPE_CHECKING:
    from probant_core._browser.launch import Chromium
    from probant_core._claims.groundwork import Groundwork
    from probant_core._target.http import Client
    from probant_core._target.target import Target


@dataclass
class Venue:
    """The app, the browser and the place for evidence."""

    plan: Plan
    options: RunOptions
    address: Address | None
    headers: Mapping[str, str]
    """For the app's origin only."""
    environment: Mapping[str, str]
    client: Client
    target: Target
    browser: Callable[[], Awaitable[Chromium]]
    groundwork: Groundwork
    spool: Spool
    redactor: Redactor
    tell: Listener
    warnings: list[str]
    versions: dict[str, str]
    why_stopped: Callable[[], Blocker]
    """What to tell a check that is being cancelled."""
    encoding: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a video is made, so that many failures do not starve the claims that are running."""
    _chores: set[asyncio.Task[None]] = field(default_factory=set)

    @property
    def parallel(self) -> int:
        """How many checks run at once."""
        return self.options.parallel or self.plan.parallel

    def later(self, chore: Coroutine[Any, Any, None]) -> None:
        """Does what the next claim need not wait for, such as closing a context or encoding a video."""
        self._chores = {task for task in self._chores if not task.done() or task.cancelled() or task.exception()}
        self._chores.add(asyncio.create_task(chore))

    async def finish_chores(self, *, within: float | None = None) -> None:
        """Waits for them all, and gives up those that take longer."""
        if self._chores:
            done, late = await asyncio.wait(self._chores, timeout=within)
            self._chores.clear()
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)
            for task in done:
                task.result()
