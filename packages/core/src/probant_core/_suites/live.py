"""Follows a runner as it goes: keeps each attempt, checks on the preview after a failure, and tells the progress."""

from __future__ import annotations

import asyncio
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from probant_core._redaction import Redactor
from probant_core._schema.manifest import Blocker
from probant_core._schema.progress import CheckFinished, ChecksFound, CheckStarted, Listener
from probant_core._schema.suite_facts import Case
from probant_core._suites.ledger import Ledger, Row
from probant_core._suites.runner import Began, Broke, Ended, News, Planned, Runner, Secret, Warned
from probant_core._verdict.outcome import as_blocker
from probant_core._verdict.suite import headline

if TYPE_CHECKING:
    from probant_core._app.target import Target

_MARK_EVERY = 0.05
_LONGEST_LOG = 4000
_CRASHED = Blocker(
    cause="browser_crashed",
    reason="The browser, or the process that drove it, crashed while this test ran.",
    remedy="Run it again. If it keeps happening, the machine may be short of memory: lower --parallel.",
)
_NO_SPACE = Blocker(
    cause="no_space",
    reason="The disk filled up while this test ran.",
    remedy="Free some space in the temporary folder, or set TMPDIR to one that has room.",
)
# Anchored, since an assertion may quote any text.
_DISK_FULL = re.compile(r"(?:[\w.]+: ){0,3}(?:ENOSPC: no space left|EDQUOT: |\[Errno 28\] )")


class Live:
    """One run of a runner."""

    def __init__(self, ledger: Ledger, target: Target, redactor: Redactor, warnings: list[str], emit: Listener) -> None:
        self.planned: Planned | None = None
        self._ledger = ledger
        self._target = target
        self._redactor = redactor
        self._warnings = warnings
        self._emit = emit
        self._unfinished = {row.id: row for row in ledger.selected}
        self._marks = deque([target.log.mark()], maxlen=3)
        self._began: dict[Case, int] = {}
        self._probes: list[asyncio.Task[None]] = []

    async def run(self, runner: Runner, only: Sequence[Case] | None) -> None:
        marking = asyncio.create_task(self._mark_the_log())
        try:
            await runner.run(only, self._hear)
            await asyncio.gather(*self._probes)
        finally:
            for task in (marking, *self._probes):
                task.cancel()
        for row in list(self._unfinished.values()):
            self._finish(row)

    async def _mark_the_log(self) -> None:
        """News of an attempt comes a moment late, so its share of the app's log begins at a mark from just before."""
        while True:
            await asyncio.sleep(_MARK_EVERY)
            self._marks.append(self._target.log.mark())

    def _hear(self, news: News) -> None:
        match news:
            case Planned():
                self._plan(news)
            case Began(case):
                if case not in self._began:
                    self._emit(CheckStarted(self._ledger.row(case).id))
                self._began[case] = self._marks[0]
            case Ended():
                self._end(news)
            case Broke(error):
                self._ledger.broke([error])
            case Secret("authorization", value):
                self._redactor.add_authorization(value)
            case Secret(_, value):
                self._redactor.add_cookie(value)
            case Warned(text):
                self._warnings.append(text)

    def _plan(self, planned: Planned) -> None:
        self.planned = planned
        self._ledger.parallel = planned.workers > 1
        self._ledger.add(planned.cases, selected=True)
        news = {row.id: row for row in self._ledger.selected if row.id not in self._unfinished}
        self._unfinished |= news
        self._emit(ChecksFound(len(news)))

    def _end(self, ended: Ended) -> None:
        log = self._target.log.since(self._began.get(ended.case, self._marks[0]), _LONGEST_LOG)
        row = self._ledger.record(ended.case, ended.attempt, log)
        if mishap := _mishap(ended):
            row.tries[-1] = replace(row.tries[-1], outage=mishap)
        if ended.attempt.status in ("failed", "timed_out") and not mishap:
            self._probes.append(asyncio.create_task(self._probe(row, len(row.tries) - 1, last=ended.last)))
        elif ended.last:
            self._finish(row)

    async def _probe(self, row: Row, index: int, *, last: bool) -> None:
        if outage := await self._target.probe():
            row.tries[index] = replace(row.tries[index], outage=as_blocker(outage))
        if last:
            self._finish(row)

    def _finish(self, row: Row) -> None:
        if self._unfinished.pop(row.id, None):
            self._emit(CheckFinished(row.id, self._ledger.verdict(row).status, row.duration_ms))


def _mishap(ended: Ended) -> Blocker | None:
    """What the machine did to the attempt, so that its failure says nothing about the app."""
    if any(_DISK_FULL.match(headline(error)) for error in ended.attempt.errors):
        return _NO_SPACE
    return _CRASHED if ended.crashed else None
