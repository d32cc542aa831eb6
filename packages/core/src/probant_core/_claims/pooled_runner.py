"""What the runners of claims and of agent checks have in common."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Generic, TypeVar

from probant_core._claims.build_result import check_result
from probant_core._claims.shared_setup import SharedSetup
from probant_core._plan import Claim
from probant_core._runtime.check_runner import RunnerResults
from probant_core._runtime.run_context import RunContext
from probant_core._schema.agent import AgentCheck
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished
from probant_core._verdict.verdict import Verdict

PlanCheck = TypeVar("PlanCheck", bound=Claim | AgentCheck)


class PooledRunner(ABC, Generic[PlanCheck]):
    """A `CheckRunner` that hands its checks, in order, to a pool of workers."""

    def __init__(
        self, checks: Sequence[PlanCheck], selected: Sequence[PlanCheck], setup: SharedSetup, run: RunContext
    ) -> None:
        self._checks = checks
        self._selected = selected
        self._setup = setup
        self._run = run
        self._results: dict[str, CheckResult] = {}
        self._queue: deque[PlanCheck] = deque()
        self._running: set[str] = set()
        self._overlapped: set[str] = set()
        """The checks that ran at the same time as another, and so share the app's log."""

    @property
    def has_work(self) -> bool:
        return bool(self._waiting())

    def ids(self) -> list[str]:
        return [check.id for check in self._checks]

    async def block(self, blocker: Blocker) -> None:
        for check in filter(self._needs_app, self._waiting()):
            self._record(self._blocked(check, blocker))

    async def run(self) -> None:
        async def worker() -> None:
            while self._queue:
                await self._run_check(self._queue.popleft())

        self._queue.extend(self._waiting())
        async with asyncio.TaskGroup() as group:
            for _ in range(min(self._run.config.parallel, len(self._queue))):
                group.create_task(worker())

    def results(self, stopped: Blocker) -> RunnerResults:
        results = {check.id: self._blocked(check, stopped) for check in self._waiting()} | self._results
        left_out = Verdict("not_tested", "It was not selected.")
        listed = [check for check in self._checks if check.id in self._run.config.listed_ids]
        return RunnerResults([results.get(c.id) or check_result(c, left_out, selected=False) for c in listed])

    @abstractmethod
    async def _run_check(self, check: PlanCheck) -> None:
        """Runs a check and records its result. If it is cancelled, that is the result as far as it got."""

    def _needs_app(self, check: PlanCheck) -> bool:
        return True

    def _blocked(self, check: PlanCheck, blocker: Blocker) -> CheckResult:
        return check_result(check, Verdict.blocked(blocker))

    def _waiting(self) -> list[PlanCheck]:
        return [check for check in self._selected if check.id not in self._results]

    def _skip(self, check: PlanCheck, reason: str) -> None:
        self._results[check.id] = check_result(check, Verdict("not_tested", reason))

    def _note_running(self, check: PlanCheck) -> None:
        self._running.add(check.id)
        if len(self._running) > 1:
            self._overlapped |= self._running

    def _record(self, result: CheckResult) -> None:
        self._running.discard(result.id)
        self._results[result.id] = result
        self._run.emit(CheckFinished(result.id, result.status, result.duration_ms))
