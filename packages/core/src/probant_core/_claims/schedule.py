"""Runs claims, some at once."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence

from probant_core._claims.needs import needs_of
from probant_core._claims.take import Take, see_through
from probant_core._claims.venue import Venue
from probant_core._plan import Claim
from probant_core._schema.manifest import CheckResult, ClaimDetail
from probant_core._schema.progress import CheckStarted
from probant_core._verdict.outcome import blocked


async def run_claims(venue: Venue, claims: Sequence[Claim], record: Callable[[CheckResult], None]) -> None:
    """Records each result as it comes. If cancelled, it records those that were running as far as they got."""
    needs = needs_of(venue.plan, claims)
    await venue.groundwork.lay(venue, setup=needs.setup, users=needs.users)
    await _Schedule(venue, claims, record).run()


class _Schedule:
    def __init__(self, venue: Venue, claims: Sequence[Claim], record: Callable[[CheckResult], None]) -> None:
        self._venue = venue
        self._record = record
        self._waiting = deque(claims)
        self._ahead: dict[str, Take] = {}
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
        venue = self._venue
        while self._waiting:
            claim = self._waiting.popleft()
            take = self._ahead.pop(claim.id, None)
            if obstacle := venue.groundwork.obstacle(claim, venue):
                self._record(blocked(claim.id, claim.says, claim.source, obstacle))
                if take:
                    take.discard()
                continue
            venue.tell(CheckStarted(claim.id))
            take = take or self._warm_take(claim)
            self._look_ahead()
            self._running.add(claim.id)
            self._overlapped |= self._running if len(self._running) > 1 else set()
            await see_through(take, take.run(), take.result, self._finish)

    def _finish(self, result: CheckResult) -> None:
        self._running.discard(result.id)
        if result.id in self._overlapped and isinstance(result.detail, ClaimDetail) and result.detail.app_log:
            result = result.model_copy(update={"detail": result.detail.model_copy(update={"app_log_shared": True})})
        self._record(result)

    def _look_ahead(self) -> None:
        """Opens the next claim's context while this one runs."""
        claim = self._waiting[0] if self._waiting else None
        if claim and claim.id not in self._ahead and not self._venue.groundwork.obstacle(claim, self._venue):
            self._ahead[claim.id] = self._warm_take(claim)

    def _warm_take(self, claim: Claim) -> Take:
        take = Take(self._venue.groundwork.script(claim, self._venue), self._venue)
        take.warm_up()
        return take
