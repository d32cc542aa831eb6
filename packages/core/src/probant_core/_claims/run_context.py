"""What all the checks of a run share."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from probant_core._app import Address
from probant_core._evidence import Spool
from probant_core._plan import Plan
from probant_core._redaction import Redactor
from probant_core._schema.manifest import Blocker
from probant_core._schema.options import RunOptions
from probant_core._schema.progress import Listener
from probant_core._visual import Album

if TYPE_CHECKING:
    from probant_core._app.http import Client
    from probant_core._app.target import Target
    from probant_core._browser.chromium.browser import Chromium
    from probant_core._claims.shared_setup import SharedSetup


@dataclass
class RunContext:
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
    groundwork: SharedSetup
    spool: Spool
    redactor: Redactor
    emit: Listener
    warnings: list[str]
    versions: dict[str, str]
    why_stopped: Callable[[], Blocker]
    """What to tell a check that is being cancelled."""
    album: Album = field(default_factory=dict)
    """A reel for each claim whose look is wanted."""
    head_root: Path | None = None
    """Only on the base: the head's project root, from which `upload` reads."""
    had_crash: bool = False
    encoding: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a video is made, so that many failures do not starve the claims that are running."""
    _uniques: list[str] = field(default_factory=list)
    _chores: set[asyncio.Task[None]] = field(default_factory=set)

    @property
    def parallel(self) -> int:
        """How many checks run at once."""
        return self.options.parallel or self.plan.parallel

    @property
    def volatile(self) -> list[str]:
        """The texts of probant's own making that are new in every run, and so left out of a claim's look."""
        return [
            *self._uniques,
            f":{self.environment['PROBANT_PORT']}",
            *([self.address.origin] if self.address else []),
        ]

    def unique(self) -> str:
        """A value for `${PROBANT_UNIQUE}`. For pictures it is of digits that most fonts give one width."""
        if not self.album:
            return secrets.token_hex(5)
        self._uniques.append("e" + "".join(secrets.choice("023456789") for _ in range(9)))
        return self._uniques[-1]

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
