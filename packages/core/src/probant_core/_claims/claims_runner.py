"""The `CheckRunner` for the plan's claims."""

from contextlib import AsyncExitStack

from probant_core._claims.claim_result import claim_result
from probant_core._claims.scheduler import Scheduler
from probant_core._claims.shared_setup import SharedSetup
from probant_core._config.run_config import RunConfig
from probant_core._plan import Claim
from probant_core._plan.needs import all_steps, needs_app
from probant_core._runtime.results import RunnerResults
from probant_core._runtime.run_context import RunContext
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished, ChecksFound, Listener
from probant_core._verdict.verdict import Verdict
from probant_core._visual import ClaimScreenshots


class ClaimsRunner:
    """Has the scheduler run the selected claims, and accounts for all the others."""

    def __init__(self, config: RunConfig, setup: SharedSetup, emit: Listener) -> None:
        self._config = config
        self._setup = setup
        self._emit = emit
        self._results: dict[str, CheckResult] = {}
        self._screenshots: dict[str, ClaimScreenshots] = {}

    @property
    def has_work(self) -> bool:
        return bool(self._waiting())

    async def prepare(self, stack: AsyncExitStack) -> None:
        self._emit(ChecksFound(len(self._waiting())))

    def ids(self) -> list[str]:
        return [claim.id for claim in self._config.plan.claims]

    async def block(self, blocker: Blocker) -> None:
        for claim in self._waiting():
            # A command may well call the app that the plan starts, but has no reason to call one that it does not.
            if self._config.app.start is not None or needs_app(all_steps(self._config.plan, claim)):
                self._record(_blocked(claim, blocker), None)

    async def run(self, run: RunContext) -> None:
        await Scheduler(self._waiting(), self._setup, run, self._emit).run(self._record)

    def results(self, stopped: Blocker) -> RunnerResults:
        selected = {claim.id for claim in self._config.claims}
        checks = list(self._setup.failures)
        for claim in self._config.plan.claims:
            if claim.id in selected and claim.steps:
                checks.append(self._results.get(claim.id) or _blocked(claim, stopped))
            elif claim.id in self._config.listed_ids:
                checks.append(_not_tested(claim, selected=claim.id in selected))
        return RunnerResults(checks, screenshots=self._screenshots)

    def _waiting(self) -> list[Claim]:
        return [claim for claim in self._config.claims if claim.steps and claim.id not in self._results]

    def _record(self, result: CheckResult, screenshots: ClaimScreenshots | None) -> None:
        self._results[result.id] = result
        if screenshots:
            self._screenshots[result.id] = screenshots
        self._emit(CheckFinished(result.id, result.status, result.duration_ms))


def _blocked(claim: Claim, blocker: Blocker) -> CheckResult:
    return claim_result(claim.id, claim.says, claim.source, Verdict.blocked(blocker))


def _not_tested(claim: Claim, *, selected: bool) -> CheckResult:
    return CheckResult(
        id=claim.id,
        kind="claim",
        name=claim.says,
        status="not_tested",
        reason="It has no steps." if selected else "It was not selected.",
        selected=selected,
        source=claim.source,
    )
