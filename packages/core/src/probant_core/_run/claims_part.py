"""The plan's claims, as a part of a run."""

from __future__ import annotations

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from probant_core._claims.needs import needs_app, needs_of
from probant_core._plan import Claim
from probant_core._run.inputs import Inputs
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished, ChecksFound, Listener
from probant_core._verdict.outcome import blocked

if TYPE_CHECKING:
    from probant_core._claims.venue import Venue


class ClaimsPart:
    """See `Part`."""

    blocker: Blocker | None = None

    def __init__(self, inputs: Inputs, tell: Listener) -> None:
        self._inputs = inputs
        self._tell = tell
        self._results: dict[str, CheckResult] = {}

    @property
    def idle(self) -> bool:
        return not self._waiting()

    async def prepare(self, stack: AsyncExitStack) -> None:
        self._tell(ChecksFound(len(self._waiting())))

    def ids(self) -> list[str]:
        return [claim.id for claim in self._inputs.plan.claims]

    async def block(self, blocker: Blocker) -> None:
        """A command may well call the app that the plan starts, but has no reason to call one that it does not."""
        plan = self._inputs.plan
        everything = needs_app(plan.before_each) or self._inputs.start is not None
        for claim in self._waiting():
            needs = needs_of(plan, [claim])
            groups = [claim.steps, plan.setup * needs.setup, *(plan.users[user] for user in needs.users)]
            if everything or any(map(needs_app, groups)):
                self._record(blocked(claim.id, claim.says, claim.source, blocker))

    async def run(self, venue: Venue) -> None:
        from probant_core._claims.schedule import run_claims

        await run_claims(venue, self._waiting(), self._record)

    def results(self, stopped: Blocker) -> list[CheckResult]:
        selected = {claim.id for claim in self._inputs.selected}
        claims = [claim for claim in self._inputs.plan.claims if claim.id in self._inputs.own_ids]
        return [self._result(claim, claim.id in selected, stopped) for claim in claims]

    def _waiting(self) -> list[Claim]:
        return [claim for claim in self._inputs.selected if claim.steps and claim.id not in self._results]

    def _record(self, result: CheckResult) -> None:
        self._results[result.id] = result
        self._tell(CheckFinished(result.id, result.status, result.duration_ms))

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
