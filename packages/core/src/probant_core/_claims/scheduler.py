"""Runs claims, some at once."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence

from probant_core._claims.claim_run import ClaimRun, see_through
from probant_core._claims.prepared_claim import PreparedClaim
from probant_core._claims.run_context import RunContext
from probant_core._plan import Claim
from probant_core._plan.needs import needs_of
from probant_core._schema.manifest import Blocker, CheckResult, ClaimDetail
from probant_core._schema.progress import CheckStarted
from probant_core._verdict.outcome import blocked, of_repeats


async def run_claims(venue: RunContext, claims: Sequence[Claim], record: Callable[[CheckResult], None]) -> None:
    """Records each result as it comes. If cancelled, it records those that were running as far as they got."""
    if needs_of(venue.plan, claims).setup and all(claim.fresh for claim in claims[:1]):
        await venue.groundwork.lay(venue)
    await _Schedule(venue, claims, record).run()


class _Schedule:
    def __init__(self, venue: RunContext, claims: Sequence[Claim], record: Callable[[CheckResult], None]) -> None:
        self._venue = venue
        self._record = record
        self._waiting = deque(claims)
        self._ahead: dict[str, ClaimRun] = {}
        self._running: set[str] = set()
        self._overlapped: set[str] = set()

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._venue.parallel, len(self._waiting))):
                    group.create_task(self._work())
        finally:
            for take in self._ahead.values():
                take.discard()

    async def _work(self) -> None:
        while self._waiting:
            claim, times = self._waiting.popleft(), self._venue.options.repeat
            results: list[CheckResult] = []
            try:
                while len(results) < times and not (results and results[-1].status == "blocked"):
                    await self._once(claim, results, is_last=len(results) == times - 1)
            finally:
                if 0 < len(results) < times and results[-1].status != "blocked":
                    results.append(blocked(claim.id, claim.says, claim.source, self._venue.why_stopped()))
                if results:
                    self._finish(of_repeats(results, times))

    async def _once(self, claim: Claim, results: list[CheckResult], *, is_last: bool) -> None:
        venue = self._venue
        script = await venue.groundwork.prepare(claim, venue)
        if isinstance(script, Blocker):
            results.append(blocked(claim.id, claim.says, claim.source, script))
            return
        take = self._take(script)
        if not results:
            venue.emit(CheckStarted(claim.id))
        self._look_ahead(claim if not is_last else self._waiting[0] if self._waiting else None)
        self._running.add(claim.id)
        self._overlapped |= self._running if len(self._running) > 1 else set()
        # Of many repeats, only the one that will be shown keeps its evidence.
        shown = all(result.status == "passed" for result in results)
        await see_through(take, take.run(), lambda: take.result(keep=shown, keep_pass=is_last), results.append)

    def _finish(self, result: CheckResult) -> None:
        self._running.discard(result.id)
        if result.id in self._overlapped and isinstance(result.detail, ClaimDetail) and result.detail.app_log:
            result = result.model_copy(update={"detail": result.detail.model_copy(update={"app_log_shared": True})})
        self._record(result)

    def _look_ahead(self, claim: Claim | None) -> None:
        """Opens the next claim's context while this one runs."""
        if claim and claim.id not in self._ahead and (script := self._venue.groundwork.foresee(claim, self._venue)):
            self._ahead[claim.id] = self._take(script)

    def _take(self, script: PreparedClaim) -> ClaimRun:
        """The one that was opened ahead, unless its sign-in has been made anew since."""
        take = self._ahead.pop(script.id, None)
        if take and take.script == script:
            return take
        if take:
            take.discard()
        take = ClaimRun(script, self._venue)
        take.warm_up()
        return take
