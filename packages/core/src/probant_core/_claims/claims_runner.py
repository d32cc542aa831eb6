"""The plan's claims, as a part of a run."""

from __future__ import annotations

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from probant_core._config.run_config import RunConfig
from probant_core._plan import Claim
from probant_core._plan.needs import needs_app, needs_of
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished, ChecksFound, Listener
from probant_core._verdict.outcome import blocked

if TYPE_CHECKING:
    from probant_core._claims.run_context import RunContext


class ClaimsRunner:
    """See `Part`."""

    blocker: Blocker | None = None

    def __init__(self, config: RunConfig, emit: Listener) -> None:
        self._config = config
        self._emit = emit
        self._results: dict[str, CheckResult] = {}

    @property
    def idle(self) -> bool:
        return not self._waiting()

    async def prepare(self, stack: AsyncExitStack) -> None:
        self._emit(ChecksFound(len(self._waiting())))

    def ids(self) -> list[str]:
        return [claim.id for claim in self._config.plan.claims]

    async def block(self, blocker: Blocker) -> None:
        """A command may well call the app that the plan starts, but has no reason to call one that it does not."""
        plan = self._config.plan
        everything = needs_app(plan.before_each) or self._config.start is not None
        for claim in self._waiting():
            needs = needs_of(plan, [claim])
            groups = [claim.steps, plan.setup * needs.setup, *(plan.users[user] for user in needs.users)]
            if everything or any(map(needs_app, groups)):
                self._record(blocked(claim.id, claim.says, claim.source, blocker))

    async def run(self, venue: RunContext) -> None:
        from probant_core._claims.scheduler import run_claims

        await run_claims(venue, self._waiting(), self._record)

    def results(self, stopped: Blocker) -> list[CheckResult]:
        selected = {claim.id for claim in self._config.selected}
        claims = [claim for claim in self._config.plan.claims if claim.id in self._config.own_ids]
        return [self._result(claim, claim.id in selected, stopped) for claim in claims]

    def _waiting(self) -> list[Claim]:
        return [claim for claim in self._config.selected if claim.steps and claim.id not in self._results]

    def _record(self, result: CheckResult) -> None:
        self._results[result.id] = result
        self._emit(CheckFinished(result.id, result.status, result.duration_ms))

    def _result(self, claim: Claim, selected: bool, stopped: Blocker) -> CheckResult:
        if selected and claim.steps:
            return self._results.get(claim.id) or blocked(claim.id, claim.says, claim.source, stopped)
        return CheckResult(
            id=claim.id,
            kind="claim",
            name=claim.says,
            status="not_tested",
            reason="It has no steps." if selected else "It was not selected.",
            selected=selected,
            source=claim.source,
        )
