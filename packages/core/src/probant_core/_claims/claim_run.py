"""One claim, from its first step to its result."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from probant_core._app import tracebacks
from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.collectors.frames import FrameCollector
from probant_core._claims.prepared_claim import PreparedClaim, PreparedStep
from probant_core._claims.run_context import RunContext
from probant_core._claims.step_runner import StepRunner
from probant_core._errors import BlockedError
from probant_core._internal_errors import as_blocked
from probant_core._schema.base import tail
from probant_core._schema.event import Event
from probant_core._schema.manifest import Blocker, CheckResult, ClaimDetail, Mismatch, Status, StepResult
from probant_core._schema.sign_in import SignIn
from probant_core._steps.base import Step
from probant_core._steps.navigation import As
from probant_core._verdict.claim import list_events, why_failed
from probant_core._verdict.mismatch import StepFailedError
from probant_core._verdict.outcome import as_blocker

_CRASHED = BlockedError(
    "browser_crashed",
    "The browser crashed or hung while this check ran.",
    "Run it again. If it keeps happening, the machine may be short of memory: lower --parallel.",
)
_GONE = (None, 502, 503, 504)
_LOG_LAG = 0.05


class ClaimRun:
    """Runs a script once. Whatever happens, `result` then says how far it got."""

    def __init__(self, script: PreparedClaim, venue: RunContext, *, signs_in: bool = False) -> None:
        self.script = script
        self.context = ClaimContext(script, venue)
        self.sign_in = SignIn()
        """With `signs_in`, what the steps left behind."""
        self.venue = venue
        self._signs_in = signs_in
        self.keeper = FrameCollector(script, self.context, venue)
        self._player = StepRunner(script, self.context, self.keeper.photographer.before)
        self._warming: asyncio.Task[object] | None = None
        self._began = time.monotonic()
        self._log_mark = 0
        self._spans: list[tuple[float, float]] = []
        self._mismatches: dict[int | None, Mismatch] = {}
        self._blocker: Blocker | None = None
        self._death: BlockedError | None = None
        self._finished = False
        self._voided = False

    def warm_up(self) -> None:
        """Opens the claim's context ahead of its turn."""
        first = next(
            (line.step for line in self.script.lines if line.step.uses_page or isinstance(line.step, As)), None
        )
        if first is not None and first.uses_page and self._warming is None:
            self._warming = asyncio.create_task(self.context.ensure_session())

    async def run(self, improvise: Callable[[], Coroutine[Any, Any, None]] | None = None) -> None:
        """Plays the script, or lets `improvise` attempt steps, until that ends or the browser or the app does."""
        await self._warmed_up()
        self._began, self._log_mark = time.monotonic(), self.venue.target.log.mark()
        steps = asyncio.create_task((improvise or self._play)())
        watchers = [asyncio.create_task(self.venue.target.died()), asyncio.create_task(self.context.crashed.wait())]
        try:
            await asyncio.wait([steps, *watchers], return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in (steps, *watchers):
                task.cancel()
            await asyncio.wait([steps])
        error = None if steps.cancelled() else steps.exception()
        self._death = self.venue.target.death()
        went_wrong = error or self._mismatches or self.context.has_fault()
        if self.context.crashed.is_set() or (went_wrong and not await self.context.browser_is_alive()):
            self.venue.had_crash = True
            self._void(_CRASHED)
        elif error is not None:
            self.block(as_blocker(as_blocked(error)))

    async def attempt(self, step: Step) -> Mismatch | None:
        """Plays one more step, whose failure decides nothing."""
        lines = self.script.lines
        lines.append(PreparedStep(step, self.script.source, "claim", len(lines) + 1))
        try:
            await self._player.play(len(lines) - 1)
        except StepFailedError as failure:
            return failure.mismatch
        return None

    async def let_faults_land(self) -> None:
        """Ends a run of attempts as a script ends."""
        try:
            await self._player.finish()
        except StepFailedError as failure:
            self._mismatches[len(self.script.lines) - 1] = failure.mismatch

    def block(self, blocker: Blocker) -> None:
        """The claim could not be seen through."""
        self._blocker = self._blocker or blocker

    async def _play(self) -> None:
        try:
            for index in range(len(self.script.lines)):
                self.context.step, began = index, time.monotonic()
                self._spans.append((began, began))
                try:
                    await self._player.play(index)
                finally:
                    self._spans[index] = (began, time.monotonic())
                await self.keeper.after_step(index)
            await self._player.finish()
            self._mismatches |= {index: found for index, judge in self.context.last_words if (found := judge())}
            if self._signs_in:
                self.sign_in = await self.context.sign_in()
        except StepFailedError as failure:
            self._mismatches[self.context.step] = failure.mismatch
        self._finished = True

    async def _warmed_up(self) -> None:
        """A context that was opened ahead is no use if the browser has crashed since."""
        if self._warming is not None:
            with suppress(Exception):  # The first step that needs a page meets the same error, if it lasts.
                await asyncio.shield(self._warming)
                if self.venue.had_crash:
                    await self.context.session.check_for_crash()
            await self.context.drop_crashed_tab()

    async def judge(self) -> CheckResult:
        """The result, without its evidence."""
        duration_ms = self.elapsed_ms
        if not self._signs_in:
            await self.context.stop_commands()
        if self._mismatches or self.context.has_fault():
            await asyncio.gather(
                asyncio.sleep(_LOG_LAG),
                *(session.recorder.collect_error_details() for session in self.context.sessions),
            )
            await self._ask_whether_the_app_is_there()
        detail = self._detail()
        status, reason = self._verdict(detail)
        log = tracebacks(self.app_log()) if status == "passed" else self.app_log()
        stopped = self._blocker is not None and self._blocker == self.venue.why_stopped()
        if not (self._signs_in or self._voided or stopped):
            await self.venue.groundwork.review(self.context, self.script, self.venue)
        return CheckResult(
            id=self.script.id,
            kind="claim",
            name=self.script.name,
            status=status,
            reason=reason,
            blocker=self._blocker if status == "blocked" else None,
            source=self.script.source,
            duration_ms=duration_ms,
            notes=tuple(self._player.notes),
            detail=detail.model_copy(update={"app_log": log}),
        )

    async def result(self, *, keep: bool = True, keep_pass: bool = True) -> CheckResult:
        """Judges what was seen, keeps the evidence that the verdict calls for, and lets go of everything."""
        result = await self.judge()
        if keep and (result.status != "passed" or (keep_pass and not self._signs_in)):
            result = await self.keeper.keep(result, self._spans, self._player.action_times)
        self.discard()
        return result

    def discard(self) -> None:
        """Closes its contexts, in the background."""

        async def close() -> None:
            try:
                await asyncio.gather(*filter(None, [self._warming]), return_exceptions=True)
                await self.keeper.take_thumbnail()
            finally:
                await self.context.close()

        self.venue.later(close())

    @property
    def elapsed_ms(self) -> int:
        """The time since it began."""
        return self._ms(time.monotonic())

    def app_log(self) -> str:
        """What the app has logged meanwhile, with paths from the project root."""
        log = self.venue.target.log.since(self._log_mark) or (self._death.log if self._death else "")
        return log.replace(f"{self.venue.plan.root}{os.sep}", "")

    def events(self) -> tuple[Event, ...]:
        """What the app has done so far that is worth listing."""
        return self._detail().events

    async def _ask_whether_the_app_is_there(self) -> None:
        """A claim that never reached the app says nothing about it. One that the app died under has failed."""
        gone = [status in _GONE for status in self.context.contact()]
        if self._blocker or self._death or not any(gone):
            return
        obstacle = await self.venue.target.probe()
        self._death = self.venue.target.death()
        if obstacle and not self._death and all(gone):
            self._void(obstacle)

    def _void(self, error: BlockedError) -> None:
        """What went wrong was not the app's doing."""
        self._mismatches.clear()
        self._voided = True
        self.block(as_blocker(error))

    def _verdict(self, detail: ClaimDetail) -> tuple[Status, str | None]:
        failure = None if self._voided else why_failed(detail.steps, detail.events)
        if self._death:
            return "failed", "; ".join(filter(None, [self._death.reason.rstrip("."), failure]))
        if failure:
            return "failed", failure
        if self._blocker:
            return "blocked", self._blocker.reason
        return "passed", None

    def _detail(self) -> ClaimDetail:
        watches, address = [session.recorder for session in self.context.sessions], self.venue.address
        events, left_out = list_events(
            (request for recorder in watches for request in recorder.bad_requests),
            (page_event for recorder in watches for page_event in recorder.page_events),
            (request for recorder in watches for request in recorder.unanswered()),
            allow=self.script.allow,
            origin=address.origin if address else None,
            began=self._began,
        )
        session = self.context.open_session
        return ClaimDetail(
            steps=tuple(map(self._step_result, range(len(self.script.lines)))),
            events=events,
            events_left_out=left_out + sum(recorder.left_out for recorder in watches),
            url=tail(session.url, 500) if session and session.url is not None else None,
        )

    def _step_result(self, index: int) -> StepResult:
        line, mismatch = self.script.lines[index], self._mismatches.get(index)
        ran = index < len(self._spans) - (not self._finished or self._blocker is not None)
        began, ended = self._spans[index] if index < len(self._spans) else (self._began, self._began)
        return StepResult(
            number=line.number,
            phase=line.phase,
            text=line.step.describe(),
            source=line.source,
            status="failed" if mismatch else "passed" if ran else "not_run",
            started_ms=self._ms(began),
            duration_ms=self._ms(ended) - self._ms(began),
            mismatch=mismatch,
            transcript=self.context.transcripts.get(index),
        )

    def _ms(self, moment: float) -> int:
        return round((moment - self._began) * 1000)


async def see_through(
    take: ClaimRun,
    playing: Awaitable[None],
    result: Callable[[], Coroutine[Any, Any, CheckResult]],
    record: Callable[[CheckResult], None],
) -> None:
    """Even when cancelled, the take is judged as far as it got and lets go of what it holds."""
    try:
        await playing
    except asyncio.CancelledError:
        take.block(take.venue.why_stopped())
        raise
    finally:
        judging = asyncio.create_task(result())
        try:
            await asyncio.shield(judging)
        finally:
            record(await judging)
