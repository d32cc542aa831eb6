"""The interface of the three runners: of claims, of the project's suite and of agent checks."""

from __future__ import annotations

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Protocol

from probant_core._runtime.results import RunnerResults
from probant_core._schema.manifest import Blocker

if TYPE_CHECKING:
    from probant_core._runtime.run_context import RunContext


class CheckRunner(Protocol):
    """Runs the checks of one kind. It keeps results as they come, so that a run which is cut short still has them."""

    @property
    def has_work(self) -> bool:
        """Whether any of its checks is still to run."""

    async def prepare(self, stack: AsyncExitStack) -> None:
        """Gets ready, before the app is started. Raises `UsageError` for what the user must fix."""

    def ids(self) -> list[str]:
        """The ids that `--only` may name, once it is prepared."""

    async def block(self, blocker: Blocker) -> None:
        """Blocks the checks that need the app, which cannot be reached. `run` is still called for any others."""

    async def run(self, run: RunContext) -> None:
        """Runs its checks. It may be cancelled at any moment."""

    def results(self, stopped: Blocker) -> RunnerResults:
        """What it has found. Checks that should have run and did not are blocked by `stopped`."""
