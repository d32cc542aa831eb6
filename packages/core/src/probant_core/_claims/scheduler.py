"""Decides when each claim runs and how often, and takes each from its facts to its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from probant_core._claims.check_monitor import BROWSER_CRASHED
from probant_core._claims.claim_result import claim_result
from probant_core._claims.claim_run import ClaimRun
from probant_core._claims.collectors.frames import FrameCollector, Frames
from probant_core._claims.collectors.screenshots import ScreenshotCollector
from probant_core._claims.prepared_claim import StartState, prepare_claim
from probant_core._claims.shared_setup import SharedSetup
from probant_core._plan import Claim
from probant_core._plan.needs import needs_setup
from probant_core._runtime.run_context import RunContext
from probant_core._runtime.worker_pool import WorkerPool
from probant_core._schema.check_facts import ClaimFacts
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckStarted, Listener
from probant_core._tasks import run_to_end
from probant_core._verdict.claim import judge_claim, judge_repeats
from probant_core._verdict.verdict import Verdict
from probant_core._visual import ClaimScreenshots

OnResult = Callable[[CheckResult, ClaimScreenshots | None], None]


@dataclass
class _Repeats:
    """The runs of one claim so far. The facts and the frames are of the first that did not pass, or else the last."""

    verdicts: list[Verdict] = field(default_factory=list)
    duration_ms: int = 0
    facts: ClaimFacts | None = None
    frames: Frames | None = None
    screenshots: ClaimScreenshots | None = None

    @property
    def all_passed(self) -> bool:
        return all(verdict.status == "passed" for verdict in self.verdicts)

    @property
    def is_blocked(self) -> bool:
        return bool(self.verdicts) and self.verdicts[-1].status == "blocked"

    def add(self, verdict: Verdict, facts: ClaimFacts | None = None, frames: Frames | None = None) -> None:
        if self.all_passed:
            self.facts, self.frames = facts, frames
        self.verdicts.append(verdict)
        self.duration_ms += facts.observations.duration_ms if facts else 0


class Scheduler:
    """Runs claims, several at once. While one runs, it opens the browser session of the next."""

    def __init__(self, claims: Sequence[Claim], setup: SharedSetup, run: RunContext, emit: Listener) -> None:
        self._claims = claims
        self._setup = setup
        self._run = run
        self._plan = run.config.plan
        self._emit = emit
        self._pool = WorkerPool(claims, run.config.parallel)
        self._opened_ahead: dict[str, ClaimRun] = {}
        self._browser_has_crashed = False

    async def run(self, on_result: OnResult) -> None:
        """Reports each result as it comes. If cancelled, it reports the running claims as far as they got."""
        wants_setup = self._plan.setup and any(needs_setup(self._plan, fresh=claim.fresh) for claim in self._claims)
        if wants_setup and self._claims[0].fresh:  # The setup comes before every claim, also one that does not ask.
            await self._setup.run_setup(self._run)
        try:
            await self._pool.run(lambda claim: self._run_claim(claim, on_result))
        finally:
            for claim_run in self._opened_ahead.values():
                claim_run.close()

    async def _run_claim(self, claim: Claim, on_result: OnResult) -> None:
        times = self._run.config.options.repeat
        repeats = _Repeats()
        try:
            while len(repeats.verdicts) < times and not repeats.is_blocked:
                await self._run_once(claim, repeats, is_last=len(repeats.verdicts) == times - 1)
        finally:
            if repeats.verdicts:
                if len(repeats.verdicts) < times and not repeats.is_blocked:
                    repeats.add(Verdict.blocked(self._run.stop_reason()))
                result = claim_result(
                    claim.id,
                    claim.says,
                    claim.source,
                    judge_repeats(repeats.verdicts, times),
                    repeats.facts,
                    repeats.frames,
                    duration_ms=repeats.duration_ms,
                    overlapped=self._pool.finished(claim.id),
                )
                on_result(result, repeats.screenshots)

    async def _run_once(self, claim: Claim, repeats: _Repeats, *, is_last: bool) -> None:
        run = self._run
        start = await self._setup.start_state(run, claim.steps, before=self._plan.before_each, fresh=claim.fresh)
        if isinstance(start, Blocker):
            repeats.add(Verdict.blocked(start))
            return
        claim_run = self._claim_run(claim, start)
        frames = FrameCollector(claim.id, claim_run.context, run)
        screenshots = None
        if not repeats.verdicts:
            self._emit(CheckStarted(claim.id))
            if run.config.takes_screenshots:
                screenshots = ScreenshotCollector(claim_run.claim, claim.mask, claim_run.context, run)
        self._open_ahead(self._pool.next_item if is_last else claim)
        self._pool.started(claim.id)

        async def finish() -> None:
            facts = await finish_claim_run(claim_run, self._setup, run)
            self._browser_has_crashed |= facts.observations.outage == BROWSER_CRASHED
            verdict = judge_claim(facts)
            passed = verdict.status == "passed"
            if screenshots:
                repeats.screenshots = await screenshots.collect(passed=passed)
            # Of many repeats, only the one that the report shows keeps its evidence.
            is_shown = repeats.all_passed and (is_last or not passed)
            repeats.add(verdict, facts, await frames.collect(facts, passed=passed) if is_shown else None)
            claim_run.close()

        try:
            collectors = [frames, screenshots] if screenshots else [frames]
            await claim_run.run(collectors, after_crash=self._browser_has_crashed)
        finally:
            await run_to_end(finish())

    def _open_ahead(self, claim: Claim | None) -> None:
        if claim is None or claim.id in self._opened_ahead:
            return
        steps = self._plan.before_each + claim.steps
        if start := self._setup.start_state_if_ready(self._run, steps, fresh=claim.fresh):
            self._opened_ahead[claim.id] = self._claim_run(claim, start)

    def _claim_run(self, claim: Claim, start: StartState) -> ClaimRun:
        """The run that was opened ahead for this claim, unless its sign-in has been made again since."""
        if claim_run := self._opened_ahead.pop(claim.id, None):
            if claim_run.claim.start == start:
                return claim_run
            claim_run.close()
        claim_run = ClaimRun(prepare_claim(claim, self._plan, start, trace=self._run.config.options.trace), self._run)
        claim_run.open_ahead()
        return claim_run


async def finish_claim_run(claim_run: ClaimRun, setup: SharedSetup, run: RunContext) -> ClaimFacts:
    """Ends a claim's commands, gathers its facts, and notes any sign-in that it has ended."""
    await claim_run.context.stop_commands()
    facts = await claim_run.facts()
    steps = [each.step for each in claim_run.claim.steps]
    await setup.expire_ended_sign_ins(run, claim_run.context, steps, facts.observations)
    return facts
