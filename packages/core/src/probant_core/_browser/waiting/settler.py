"""Waits until nothing that the last action set off is still to come (rules 2, 3 and 10).

It asks the page what is pending, and never waits out a silence, so a quiet page pays for one round trip.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import TYPE_CHECKING

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._schema.facts import Request
from probant_core._verdict.settling import PATIENCE, Settling, WaitPolicy, waits_for_request, waits_for_work

if TYPE_CHECKING:
    from probant_core._browser.chromium.page import TrackedPage
    from probant_core._browser.chromium.workers import OutsideWorker
    from probant_core._browser.user_session import UserSession

_NEW_WORKER = 1.0
_SIDE_PATIENCE = 0.5
_GLANCE = 0.08
_PENDING = scripts.call("pending")


class Settler:
    """Asks every page, frame and worker of a context, and adds the requests that are in flight."""

    def __init__(self, session: UserSession) -> None:
        self._session = session
        self._workers: dict[pw.Worker, float] = {}
        self.calm = False
        """Whether to act on the page as it is: nothing is left to change it, or a click cannot wait."""
        self.has_background_work = False
        """Whether the last wait left something that a wait `to_the_end` would have waited for."""

    def add_worker(self, worker: pw.Worker) -> None:
        """Its first script has run unwatched, so it counts as busy for a second."""

        async def recorder() -> None:
            await worker.evaluate(scripts.worker_script())

        self._workers[worker] = time.monotonic()
        worker.on("close", self._forget)
        self._session.recorder.tasks.start(recorder())

    def _forget(self, worker: pw.Worker) -> None:
        self._workers.pop(worker, None)

    async def settle(self, settling: Settling) -> bool:
        """Returns whether the page settled. What outlasts the wait is not waited for again."""
        traffic, began = self._session.recorder.traffic, time.monotonic()
        policy, pause, glanced, allowed = WaitPolicy.NONE, 0.004, float("-inf"), PATIENCE
        while True:
            changes = traffic.changes
            requests = self._requests(settling, policy)
            work = {"request"} if requests else await self._work()
            left = {kind for kind in work if waits_for_work(kind, policy, to_the_end=settling.to_the_end)}
            if not left and changes == traffic.changes:
                self.calm = not work or policy is not WaitPolicy.NONE
                self.has_background_work = bool(work) or traffic.lingering()
                return True
            # What follows a slow answer gets its own time, as far as that answer could have had it.
            waited = time.monotonic() - began
            allowed = max([allowed, *(min(self._patience(r, settling), waited + PATIENCE) for r in requests)])
            if waited > allowed:
                await self._write_off(requests)
                return False
            if settling.meanwhile and time.monotonic() - glanced > _GLANCE:
                policy = await settling.meanwhile() or WaitPolicy.NONE
                glanced = time.monotonic()
            elif left:
                await (self._session.recorder.wait_for_traffic(0.02) if requests else asyncio.sleep(pause))
                pause = pause if requests else min(pause * 1.5, 0.03)

    async def timer_due(self) -> bool:
        """Whether a timer that the last action set is about to fire."""
        return await self._ask("timerDue")

    async def long_timer_fired(self) -> bool:
        """Whether one that was too long to wait for has just fired."""
        return await self._ask("longTimerFired")

    async def _ask(self, question: str) -> bool:
        return bool(await self._session.steadily(lambda: self._session.current.evaluate(scripts.call(question))))

    def _requests(self, settling: Settling, policy: WaitPolicy) -> list[Request]:
        self._session.recorder.forget_detached()
        awaited = self._session.recorder.traffic.awaited(time.monotonic(), to_the_end=settling.to_the_end)
        return [r for r in awaited if not self._session.rules.holding[r.url] and waits_for_request(r, policy)]

    def _patience(self, request: Request, settling: Settling) -> float:
        if not self._session.recorder.traffic.by_user(request):
            return PATIENCE
        return max(PATIENCE, settling.slow_reads if request.method == "GET" else settling.slow_saves)

    async def _work(self) -> set[str]:
        session, now = self._session, time.monotonic()
        if session.moving:
            await session.wait_for_navigation()
        if session.recorder.traffic.script_may_start(now) or session.chromium.workers.starting(
            session.rules.context_id
        ):
            return {"document"}
        kinds = await self._ask_all(_PENDING)
        if any(now - born < _NEW_WORKER for born in self._workers.values()):
            kinds.add("pause")
        return kinds | ({"document"} if session.moving else set())

    async def _ask_all(self, question: str) -> set[str]:
        session = self._session
        pages = session.pages
        frames = [frame for tracked in pages for frame in tracked.page.frames if frame.parent_frame and frame.url]
        others: list[TrackedPage | pw.Frame | pw.Worker | OutsideWorker]
        others = [*pages[:-1], *frames, *self._workers, *session.chromium.workers.of(session.rules.context_id)]
        aside = [asyncio.ensure_future(self._ask_aside(other.evaluate(question))) for other in others]
        try:
            kinds = set(await session.steadily(lambda: session.current.evaluate(question)) or ()) if pages else set()
            return kinds.union(*await asyncio.gather(*aside))
        finally:
            for task in aside:
                task.cancel()

    @staticmethod
    async def _ask_aside(answer: Awaitable[list[str] | None]) -> list[str]:
        """A frame or worker that is silent is busy; one that has gone is not."""
        try:
            async with asyncio.timeout(_SIDE_PATIENCE):
                return await answer or []
        except TimeoutError:
            return ["work"]
        except pw.Error:
            return []

    async def _write_off(self, requests: list[Request]) -> None:
        self.calm = self.has_background_work = False
        self._session.recorder.traffic.write_off(requests)
        self._workers = {worker: born for worker, born in self._workers.items() if await self._answers(worker)}
        with suppress(pw.Error):
            await self._ask_all(scripts.call("writeOff"))

    async def _answers(self, worker: pw.Worker) -> bool:
        return await self._ask_aside(worker.evaluate("[]")) == []
