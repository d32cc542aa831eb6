"""Follows a running suite: records each attempt, probes the app after a failure, and reports progress."""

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
from probant_core._schema.suite_facts import Attempt, TestCase
from probant_core._suites.framework import TestFramework
from probant_core._suites.journal import (
    AttemptEnded,
    AttemptStarted,
    Event,
    HeaderSeen,
    RunPlanned,
    SuiteError,
    SuiteWarning,
)
from probant_core._suites.results import SuiteResults, TestRecord
from probant_core._verdict.outcome import as_blocker
from probant_core._verdict.suite import headline

if TYPE_CHECKING:
    from probant_core._app.target import Target

_MARK_INTERVAL = 0.05
_MAX_LOG_LENGTH = 4000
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


class SuiteMonitor:
    """Handles the events of one run of a test framework."""

    def __init__(self, results: SuiteResults, target: Target, redactor: Redactor, emit: Listener) -> None:
        self.planned: RunPlanned | None = None
        self.warnings: list[str] = []
        self._results = results
        self._target = target
        self._redactor = redactor
        self._emit = emit
        self._unfinished = {test.id: test for test in results.selected}
        self._marks = deque([target.log.mark()], maxlen=3)
        self._log_starts: dict[TestCase, int] = {}
        self._probes: list[asyncio.Task[None]] = []

    async def run(self, framework: TestFramework, only: Sequence[TestCase] | None) -> None:
        marking = asyncio.create_task(self._mark_log())
        try:
            await framework.run(only, self._on_event)
            await asyncio.gather(*self._probes)
        finally:
            for task in (marking, *self._probes):
                task.cancel()
        for test in list(self._unfinished.values()):
            self._finish(test)

    async def _mark_log(self) -> None:
        """Keeps recent positions in the app's log. Events arrive late, so an attempt's share starts at the oldest."""
        while True:
            await asyncio.sleep(_MARK_INTERVAL)
            self._marks.append(self._target.log.mark())

    def _on_event(self, event: Event) -> None:
        match event:
            case RunPlanned():
                self._on_planned(event)
            case AttemptStarted(case=case):
                if case not in self._log_starts:
                    self._emit(CheckStarted(self._results.record_for(case).id))
                self._log_starts[case] = self._marks[0]
            case AttemptEnded():
                self._on_attempt_ended(event)
            case SuiteError():
                self._results.add_errors([event.error])
            case HeaderSeen():
                self._redactor.add_header(event.name, event.value)
            case SuiteWarning():
                self.warnings.append(event.text)

    def _on_planned(self, planned: RunPlanned) -> None:
        self.planned = planned
        self._results.parallel = planned.workers > 1
        self._results.add_tests(planned.cases, selected=True)
        added = {test.id: test for test in self._results.selected if test.id not in self._unfinished}
        self._unfinished |= added
        self._emit(ChecksFound(len(added)))

    def _on_attempt_ended(self, ended: AttemptEnded) -> None:
        log = self._target.log.since(self._log_starts.get(ended.case, self._marks[0]), _MAX_LOG_LENGTH)
        test = self._results.add_attempt(ended.case, ended.attempt, log)
        if blocker := _machine_blocker(ended.attempt):
            test.attempts[-1] = replace(test.attempts[-1], blocker=blocker)
        if ended.attempt.status in ("failed", "timed_out") and not blocker:
            self._probes.append(asyncio.create_task(self._probe(test, len(test.attempts) - 1, last=ended.last)))
        elif ended.last:
            self._finish(test)

    async def _probe(self, test: TestRecord, index: int, *, last: bool) -> None:
        if outage := await self._target.probe():
            test.attempts[index] = replace(test.attempts[index], blocker=as_blocker(outage))
        if last:
            self._finish(test)

    def _finish(self, test: TestRecord) -> None:
        if self._unfinished.pop(test.id, None):
            self._emit(CheckFinished(test.id, self._results.verdict(test).status, test.duration_ms))


def _machine_blocker(attempt: Attempt) -> Blocker | None:
    """A blocker if a full disk or a crash ended the attempt, since its failure then says nothing about the app."""
    if any(_DISK_FULL.match(headline(error)) for error in attempt.errors):
        return _NO_SPACE
    return _CRASHED if attempt.crashed else None
