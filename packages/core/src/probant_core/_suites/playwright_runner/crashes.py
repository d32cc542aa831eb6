"""Tells the attempts that a crash ended from those that the app failed."""

import re
from dataclasses import replace

from probant_core._suites.framework import AttemptEnded
from probant_core._suites.journal import Entry
from probant_core._suites.playwright_runner.reading import Reading

_WORKER_KILLED = re.compile(r"(?:Error: )?worker process exited unexpectedly \(code=null")


class CrashReading(Reading):
    """It also reads what `js/crashes.cjs` writes."""

    _crashed: frozenset[tuple[str, int]] = frozenset()

    def read(self, entry: Entry) -> None:
        if entry["type"] == "crashed":
            self._crashed |= {(entry["test"], entry["retry"])}
        else:
            super().read(entry)

    def _ended(self, entry: Entry) -> AttemptEnded:
        ended = super()._ended(entry)
        killed = any(_WORKER_KILLED.match(error.message) for error in ended.attempt.errors)
        return replace(ended, crashed=killed or (entry["test"], entry["result"]["retry"]) in self._crashed)
