"""Turns the journal that `js/reporter.cjs` and the workers write into news."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from probant_core._schema.suite_facts import TestCase
from probant_core._suites.framework import (
    AttemptEnded,
    AttemptStarted,
    Event,
    RunPlanned,
    Secret,
    SuiteError,
    SuiteWarning,
)
from probant_core._suites.journal import Entry
from probant_core._suites.playwright_runner.json_report import Expectation, ReportedError, Result

BAD_FILTER = re.compile(
    r"Project\(s\) .* not found.*|No projects matched.*|(?<=^SyntaxError: )Invalid regular exp.*", re.M
)
_NO_MATCH = re.compile(r"(?:Error: )?No tests found")
_NO_FFMPEG = "There are no videos, since the project's Playwright lacks its ffmpeg. --install-browsers gets it."


class Reading:
    """One journal, as far as it has been read."""

    def __init__(self, emit: Callable[[Event], None]) -> None:
        self.loaded = False
        """Whether the config was accepted."""
        self.finished = False
        self.version = ""
        self.bad_filter = ""
        self._emit = emit
        self._cases: dict[str, TestCase] = {}
        self._origins: defaultdict[tuple[str, str, int], list[str]] = defaultdict(list)

    def read(self, entry: Entry) -> None:
        match entry["type"]:
            case "loaded":
                self.loaded = True
            case "no-ffmpeg":
                self._emit(SuiteWarning(_NO_FFMPEG))
            case "planned":
                self.version = entry["version"]
                self._cases = {test["id"]: _case(test) for test in entry["tests"]}
                complete = bool(self._cases) and not entry["focused"]
                self._emit(RunPlanned(tuple(self._cases.values()), complete, entry["workers"]))
            case "began":
                self._emit(AttemptStarted(self._cases[entry["test"]]))
            case "visited" | "unanswered":
                self._origins[entry["type"], entry["test"], entry["retry"]].append(entry["origin"])
            case "secret":
                self._emit(Secret(entry["kind"], entry["value"]))
            case "ended":
                self._emit(self._ended(entry))
            case "error":
                self._error(ReportedError.model_validate(entry["error"]))
            case "finished":
                self.finished = True

    def _ended(self, entry: Entry) -> AttemptEnded:
        test, result = entry["test"], Result.model_validate(entry["result"])
        attempt = replace(
            Expectation.model_validate(entry).attempt(result),
            origins=tuple(self._origins.pop(("visited", test, result.retry), ())),
            unanswered=tuple(self._origins.pop(("unanswered", test, result.retry), ())),
        )
        last = result.status == entry["expectedStatus"] or result.retry >= entry["retries"]
        return AttemptEnded(self._cases[test], attempt, last)

    def _error(self, error: ReportedError) -> None:
        if error.location is None and (refusal := BAD_FILTER.search(error.message)):
            self.bad_filter = refusal[0]
        elif not _NO_MATCH.match(error.message):
            self._emit(SuiteError(error.to_error()))


def _case(test: Entry) -> TestCase:
    name, at = test["project"], test["location"]
    project = f"{name} ({test['twin'] + 1})".strip() if test["twin"] else name
    file = test["file"].replace("\\", "/")
    return TestCase(project, file, tuple(test["titles"]), test["repeat"], Path(at["file"]), at["line"], handle=name)
