"""Takes one step at a time, waiting as rules 3, 5 and 10 say."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.prepared_claim import PreparedClaim
from probant_core._schema.manifest import Mismatch
from probant_core._steps.actions import Click
from probant_core._steps.base import Action, Check, Operation, Step
from probant_core._steps.variables import expand
from probant_core._verdict.faults import error_page
from probant_core._verdict.mismatch import StepFailedError
from probant_core._verdict.settling import Settling, Sightings, WaitPolicy, is_polling, wait_policy_for

_LEAST_PATIENCE = 2.0
_SHORTEST_PAUSE = 0.005
_UNDO_LASTS = 1.0
"""Seconds for which an Undo is trusted to stay, since the answer that it waits for may take it away."""
_PAUSE_FOR_ANSWER = 0.03
_LONGEST_PAUSE = 0.05
_TOAST_HINT = (
    "Rule 3: it came with the last action, and did not go when that action's work was done. "
    "To wait for it to go, give the check its own `timeout`."
)


class StepRunner:
    """Remembers what the page showed before the last action, which decides how the next steps may wait."""

    def __init__(
        self, script: PreparedClaim, context: ClaimContext, at_rest: Callable[[int], Awaitable[None]] | None = None
    ) -> None:
        """`at_rest` is called with the index of an action that is in no hurry, once the page has settled for it."""
        self._at_rest = at_rest
        self.notes: list[str] = []
        self.action_times: list[float] = []
        self._script = script
        self._context = context
        self._last_action: Action | None = None
        self._there_before: set[int] = set()
        """The later steps whose subject was on the page before the last action."""
        self._sightings: defaultdict[int, Sightings] = defaultdict(Sightings)
        """For each negative check, what was seen while it, or one before it, waited."""
        self._seen_since: list[object] = []
        """The subjects that positive checks have seen since."""

    async def play(self, index: int) -> None:
        """Raises `StepFailedError` if the step does not hold."""
        step = expand(self._script.lines[index].step, self._context.values)
        timeout = step.timeout or max(step.own_timeout or 0, self._script.timeout)
        if step.uses_page:
            await self._context.ensure_session()
        if session := self._context.open_session:
            session.set_timeout(max(step.timeout or self._script.timeout, _LEAST_PATIENCE))
        if isinstance(step, Check):
            await (self._rule_out(index, step, timeout) if step.negative else self._confirm(step, timeout))
        elif isinstance(step, Action):
            await self._act(index, step, timeout)
        elif isinstance(step, Operation):
            await step.perform(self._context, timeout)

    async def finish(self) -> None:
        """Lets the faults that the last step set off land (rule 2)."""
        for session in self._context.sessions:
            if not self._context.has_fault():
                await session.settler.settle(Settling(to_the_end=True))

    async def _act(self, index: int, action: Action, timeout: float) -> None:
        session, hurry, began = self._context.session, WaitPolicy.NONE, time.monotonic()

        async def policy() -> WaitPolicy:
            nonlocal hurry
            assert isinstance(action, Click)
            found, last = await session.reader.best_matches(action, "point"), self._last_action
            same_page = last is not None and not last.navigates and session.was_acted_on
            appeared = same_page and index not in self._there_before
            hurry = wait_policy_for(
                found[0] if len(found) == 1 else None,
                appeared=appeared,
                after_typing=last is not None and last.types,
                timer_due=appeared and (time.monotonic() - began > _UNDO_LASTS or await session.settler.timer_due()),
            )
            return hurry

        if self._last_action is not None:
            await session.settler.settle(
                Settling(session.timeout, meanwhile=policy if isinstance(action, Click) else None)
            )
            if session.settler.has_background_work and hurry is WaitPolicy.NONE and await self._leaves(action):
                await session.settler.settle(Settling(to_the_end=True))
            if self._at_rest and hurry is WaitPolicy.NONE:
                await self._at_rest(index)
        self._there_before = {
            later for later, step in self._until_next_action(index) if await self._shows(action, step)
        }
        self._last_action, self._seen_since = action, []
        self.action_times.append(time.monotonic())
        session.begin_action()
        session.set_timeout(max(session.timeout, timeout))  # A large app keeps its page busy for long as it starts.
        await action.perform(self._context, timeout)

    async def _leaves(self, action: Action) -> bool:
        """Whether it ends the page, and with it a loop that may be a save's retries."""
        if isinstance(action, Click):
            return any(target.leaves for target in await self._context.session.reader.best_matches(action, "point"))
        return action.navigates

    def _until_next_action(self, index: int) -> Iterator[tuple[int, Step]]:
        for later, line in enumerate(self._script.lines[index + 1 :], index + 1):
            if isinstance(line.step, Click) or (isinstance(line.step, Check) and line.step.negative):
                with suppress(KeyError):  # It names a value that is yet to be captured.
                    yield later, expand(line.step, self._context.values)
            if isinstance(line.step, Action):
                return

    async def _shows(self, action: Action, later: Step) -> bool:
        """Whether what a later step is about is on the page now. It looks only where the answer will matter."""
        with suppress(StepFailedError):
            if isinstance(later, Check) and later.timeout is None and self._last_action is not None:
                return later.judge(await later.observe(self._context)) is not None
            if isinstance(later, Click) and not (action.types or action.navigates):
                return bool(await self._context.session.reader.visible_matches(later))
        return False

    async def _look(self, check: Check[Any]) -> Mismatch | None:
        seen = await check.observe(self._context)
        return self._error_page(check) or check.judge(seen)

    def _error_page(self, check: Check[Any]) -> Mismatch | None:
        return error_page(self._context.session.document) if check.reads_page else None

    async def _confirm(self, check: Check[Any], timeout: float) -> None:
        """Looks until the check holds. Once it cannot matter, or cannot hold, it looks only until the page settles."""
        deadline, pause, last_look = time.monotonic() + timeout, _SHORTEST_PAUSE, False
        while mismatch := await self._look(check):
            if last_look or time.monotonic() > deadline:
                raise await self._failure(check, mismatch)
            if self._context.has_fault() or self._error_page(check):
                await self._context.settle()
                last_look = self._context.has_fault() or self._error_page(check) is not None
                continue
            recorder = self._context.session.recorder
            # An answer ends the pause, and is what most likely helps.
            least = _PAUSE_FOR_ANSWER if recorder.has_pending_requests() else 0
            pause = (
                _SHORTEST_PAUSE
                if await recorder.wait_for_traffic(max(pause, least))
                else min(pause * 1.5, _LONGEST_PAUSE)
            )
            if pause == _LONGEST_PAUSE:
                await check.before_retry(self._context)
        check.on_pass(self._context)
        self._seen_since.append(check.subject)

    async def _rule_out(self, index: int, check: Check[Any], timeout: float) -> None:
        """Looks once the page has settled, and waits only for what was there before or is meant to pass."""
        settler, sightings = self._context.session.settler, self._sightings[index]
        may_wait = self._may_wait(index, check)
        tracked = [(n, step) for n, step in self._negatives_from(index, check) if not self._may_wait(n, step)]

        def fail_if_outwaited() -> None:
            if sightings.outwaited and sightings.last:
                raise StepFailedError(sightings.last.model_copy(update={"hint": _TOAST_HINT}))

        async def meanwhile(*, polling: bool = False) -> None:
            for later, step in tracked:
                await self._sight(self._sightings[later], step, polling=polling)
            fail_if_outwaited()

        fail_if_outwaited()
        settled = await settler.settle(Settling(timeout, timeout, meanwhile=meanwhile if tracked else None))
        mismatch = await self._look(check)
        if not (settled or may_wait):
            # What outlasted the wait may be a slow load with a spinner, or a long poll beside a toast.
            await meanwhile()
            if mismatch and not self._error_page(check):
                await self._confirm(check, timeout)
                await meanwhile()
                return
        # A spinner may stay while its job is asked after. Beside a mere countdown it is as likely a toast.
        spins = not (may_wait or self._error_page(check)) and is_polling(self._context.session.requests_since_action())
        if settler.has_background_work and (mismatch is None or spins):
            await meanwhile(polling=True)
            await settler.settle(Settling(to_the_end=True, meanwhile=partial(meanwhile, polling=True)))
            await meanwhile(polling=True)
            mismatch = await self._look(check)
        if mismatch is None:
            if sightings.last:
                line = self._script.lines[index]
                self.notes.append(f"What step {line.number} rules out was on the page for a moment, before it settled.")
        elif self._error_page(check):
            raise StepFailedError(mismatch)
        elif may_wait:
            await self._confirm(check, timeout)
        else:
            raise StepFailedError(mismatch.model_copy(update={"hint": _TOAST_HINT}))

    def _may_wait(self, index: int, check: Check[Any]) -> bool:
        return check.timeout is not None or index in self._there_before or check.subject in self._seen_since

    def _negatives_from(self, index: int, check: Check[Any]) -> Iterator[tuple[int, Check[Any]]]:
        """This negative check and those straight after it, which would not have waited less."""
        yield index, check
        for expected, (later, step) in enumerate(self._until_next_action(index), index + 1):
            if later != expected or not isinstance(step, Check):
                return
            yield later, step

    async def _sight(self, sightings: Sightings, check: Check[Any], *, polling: bool) -> None:
        """Had nothing else kept the page busy, it would have settled with a toast that a long timer took away."""
        session = self._context.session
        with suppress(StepFailedError):  # The check's own look says so, in its turn.
            seen = check.judge(await check.observe(self._context))
            gone = sightings.went_by_itself(
                seen, time.monotonic(), None if polling else session.recorder.traffic_changes
            )
            sightings.outwaited |= gone and await session.settler.long_timer_fired()

    async def _failure(self, check: Check[Any], mismatch: Mismatch) -> StepFailedError:
        if check.negative or self._error_page(check):
            return StepFailedError(mismatch)
        near = await check.near_matches(self._context)
        return StepFailedError(mismatch.model_copy(update={"near": near or mismatch.near}))
