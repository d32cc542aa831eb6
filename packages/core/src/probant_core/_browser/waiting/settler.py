"""Waits until the page has settled: until no request, timer or other work that the last action began is pending.

It asks the page what is pending and never waits for a period of silence, so an idle page costs one round trip.
"""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._browser.chromium.workers import BackgroundWorker, ContextWorkers
from probant_core._browser.network.event_recorder import EventRecorder
from probant_core._browser.network.request_rules import RequestRules
from probant_core._browser.open_tabs import OpenTabs
from probant_core._browser.tab import Tab, child_frames
from probant_core._schema.facts import Request
from probant_core._verdict.settling import SETTLE_TIMEOUT, WaitOptions, WaitPolicy, waits_for_request, waits_for_work

_SECONDARY_TIMEOUT = 0.5
_CALLBACK_INTERVAL = 0.08
_PENDING = scripts.call("pendingWork")


class Settler:
    """Asks every tab, frame and worker of a context what is pending, and adds the requests that are in flight."""

    def __init__(self, tabs: OpenTabs, recorder: EventRecorder, rules: RequestRules, workers: ContextWorkers) -> None:
        self._tabs = tabs
        self._recorder = recorder
        self._traffic = recorder.traffic
        self._rules = rules
        self._workers = workers
        self.is_idle = False
        """Whether to act on the page as it is: nothing is left to change it, or a click cannot wait."""
        self.has_background_work = False
        """Whether the last wait left something that a wait `to_the_end` would have waited for."""

    def mark_busy(self) -> None:
        """Notes that the page is expected to change, though the last wait found it idle."""
        self.is_idle = False

    async def settle(self, options: WaitOptions) -> bool:
        """Waits, and returns whether the page settled. What outlasts the wait is not waited for again."""
        began = time.monotonic()
        timeout = SETTLE_TIMEOUT
        policy = WaitPolicy.FULL
        pause = 0.004
        last_callback = float("-inf")
        while True:
            changes = self._traffic.changes
            requests = self._pending_requests(options, policy)
            work = {"request"} if requests else await self._pending_work()
            awaited = {kind for kind in work if waits_for_work(kind, policy, to_the_end=options.to_the_end)}
            if not awaited and changes == self._traffic.changes:
                self.is_idle = not work or policy is not WaitPolicy.FULL
                self.has_background_work = bool(work) or self._traffic.has_finite_poll()
                return True
            waited = time.monotonic() - began
            for request in requests:  # What follows a slow response gets its own time, up to that request's timeout.
                timeout = max(timeout, min(self._timeout_for(request, options), waited + SETTLE_TIMEOUT))
            if waited > timeout:
                await self._give_up(requests)
                return False
            if options.while_busy and time.monotonic() - last_callback > _CALLBACK_INTERVAL:
                policy = await options.while_busy() or WaitPolicy.FULL
                last_callback = time.monotonic()
            elif awaited and requests:
                await self._recorder.wait_for_traffic(0.02)
            elif awaited:
                await asyncio.sleep(pause)
                pause = min(pause * 1.5, 0.03)

    async def timer_due(self) -> bool:
        """Whether a timer that the last action set is about to fire."""
        return bool(await self._tabs.evaluate(scripts.call("isTimerDue")))

    async def long_timer_fired(self) -> bool:
        """Whether a timer that was too long to wait for has just fired."""
        return bool(await self._tabs.evaluate(scripts.call("hasLongTimerFired")))

    def _pending_requests(self, options: WaitOptions, policy: WaitPolicy) -> list[Request]:
        self._recorder.forget_detached_frames()
        awaited = self._traffic.awaited(time.monotonic(), to_the_end=options.to_the_end)
        return [r for r in awaited if not self._rules.is_delaying(r.url) and waits_for_request(r, policy)]

    def _timeout_for(self, request: Request, options: WaitOptions) -> float:
        if not self._traffic.follows_action(request):
            return SETTLE_TIMEOUT
        return max(SETTLE_TIMEOUT, options.read_timeout if request.method == "GET" else options.write_timeout)

    async def _pending_work(self) -> set[str]:
        """The kinds of work, other than requests, that are pending anywhere in the context."""
        now = time.monotonic()
        if self._tabs.is_navigating:
            await self._tabs.wait_for_navigation()
        if self._traffic.script_may_start(now) or self._workers.is_attaching():
            return {"document"}
        kinds = await self._evaluate_everywhere(_PENDING)
        if self._workers.has_new_dedicated(now):
            kinds.add("pause")
        if self._tabs.is_navigating:
            kinds.add("document")
        return kinds

    async def _evaluate_everywhere(self, expression: str) -> set[str]:
        """The union of the lists that an expression gives in every tab, frame and worker."""
        tabs = self._tabs.all
        frames = [frame for tab in tabs for frame in child_frames(tab.page)]
        others: list[Tab | pw.Frame | pw.Worker | BackgroundWorker]
        others = [*tabs[:-1], *frames, *self._workers.dedicated, *self._workers.background.values()]
        answers = [asyncio.ensure_future(_answer_or_busy(other.evaluate(expression))) for other in others]
        try:
            kinds = set(await self._tabs.evaluate(expression) or ()) if tabs else set()
            return kinds.union(*await asyncio.gather(*answers))
        finally:
            for answer in answers:
                answer.cancel()

    async def _give_up(self, requests: list[Request]) -> None:
        self.is_idle = self.has_background_work = False
        self._traffic.stop_waiting_for(requests)
        for worker in list(self._workers.dedicated):
            if await _answer_or_busy(worker.evaluate("[]")):
                self._workers.forget_dedicated(worker)
        with suppress(pw.Error):
            await self._evaluate_everywhere(scripts.call("ignorePendingWork"))


async def _answer_or_busy(answer: Awaitable[list[str] | None]) -> list[str]:
    """The pending work of a frame, a worker or another tab. One that is silent is busy; one that has gone is not."""
    try:
        async with asyncio.timeout(_SECONDARY_TIMEOUT):
            return await answer or []
    except TimeoutError:
        return ["work"]
    except pw.Error:
        return []
