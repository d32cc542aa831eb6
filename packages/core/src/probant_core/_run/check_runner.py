"""What a run asks of each kind of check."""

from __future__ import annotations

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Protocol

from probant_core._schema.manifest import Blocker, CheckResult

if TYPE_CHECKING:
    from probant_core._claims.run_context import RunContext


class Part(Protocol):
    """The checks of one kind. It keeps results as they come, so that a run which is cut short still has them."""

    @property
    def idle(self) -> bool:
        """Whether it has nothing to run, and so needs no app."""

    @property
    def blocker(self) -> Blocker | None:
        """What it has found that blocks the run as a whole."""

    async def prepare(self, stack: AsyncExitStack) -> None:
        """Runs before the app is started or any check is. It raises `UsageError` for what the user must fix."""

    def ids(self) -> list[str]:
        """The ids that `--only` may name, once it is prepared."""

    async def block(self, blocker: Blocker) -> None:
        """The app cannot be reached, so the checks that need it are blocked. `run` is still called, for the rest."""

    async def run(self, venue: RunContext) -> None:
        """Runs its checks. It may be cancelled at any moment."""

    def results(self, stopped: Blocker) -> list[CheckResult]:
        """Every check, selected or not. Those that should have run and did not are blocked by `stopped`."""
