"""Turns pytest's three reports on a test (set-up, call and teardown) into one attempt."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from . import browsers, crashes
from .errors import errors_of, loading_error
from .link import SETTINGS, emit

_OUTPUT = 20_000


@dataclass
class _Attempt:
    item: pytest.Item
    folder: str
    reports: list[pytest.TestReport] = field(default_factory=list)
    errors: list[dict[str, Any]] = field(default_factory=list)
    status: str = "interrupted"
    expected_to_fail: bool = False
    skip_reason: str | None = None

    def add(self, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        self.reports.append(report)
        raised = call.excinfo.value if call.excinfo else None
        if report.failed and raised is None and str(report.longrepr).startswith("[XPASS(strict)]"):
            self.status, self.expected_to_fail = "passed", True
        elif report.skipped and (isinstance(raised, pytest.xfail.Exception) or not hasattr(report, "wasxfail")):
            # `pytest.xfail()` and `xfail(run=False)` give up on a test, so they show no more than a skip does.
            if report.when != "teardown" and not self.errors:
                self.status, self.skip_reason = "skipped", str(getattr(raised, "msg", None) or raised or "")
        elif not report.passed:
            self.expected_to_fail = report.skipped and (self.expected_to_fail or not self.errors)
            self.status, self.skip_reason = "failed", None
            self.errors += errors_of(raised, report, self.item)
        elif report.when == "call" and not self.errors:  # Subtests report before the test that holds them.
            self.status, self.skip_reason = "passed", None

    def emit(self, *, last: bool) -> None:
        sections = self.reports[-1].sections if self.reports else []
        emit(
            "ended",
            case=case_of(self.item),
            last=last,
            status=self.status,
            duration_ms=round(1000 * sum(report.duration for report in self.reports)),
            expected_to_fail=self.expected_to_fail,
            skip_reason=self.skip_reason,
            errors=self.errors,
            output="".join(text for title, text in sections if "Captured std" in title)[-_OUTPUT:],
            folder=self.folder,
            crashed=crashes.take(),
            **browsers.take_origins(),
        )


class Recorder:
    """Runs in each process. Under xdist, a worker tells of its own tests, and the first of what was collected."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._worker: dict[str, Any] = getattr(config, "workerinput", {})
        self._attempt: _Attempt | None = None

    @property
    def _collects(self) -> bool:
        if self._worker:
            return bool(self._worker["workerid"] == "gw0")
        return not self._config.pluginmanager.has_plugin("dsession")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and self._collects:
            emit("broke", error=loading_error(report, self._config.rootpath))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if SETTINGS["only"] is not None:
            wanted = set(SETTINGS["only"])
            items[:] = [item for item in items if case_of(item)["handle"] in wanted]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if self._collects:
            emit("planned", cases=list(map(case_of, session.items)), workers=self._worker.get("workercount", 1))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, None]:
        if self._attempt:  # Some plugins retry a test without finishing it first.
            if self._attempt.status == "interrupted":
                self._attempt.status = "failed"
            self._attempt.emit(last=False)
        # pytest-playwright names folders by a slug, which two tests or two attempts can share.
        self._attempt = _Attempt(item, tempfile.mkdtemp(dir=SETTINGS["options"]["output"]))
        self._config.option.output = self._attempt.folder
        emit("began", case=case_of(item))
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        outcome = yield
        if self._attempt and not outcome.excinfo:
            self._attempt.add(outcome.get_result(), call)

    def pytest_runtest_logfinish(self) -> None:
        """By now pytest-rerunfailures has marked the report that it will retry."""
        if attempt := self._attempt:
            self._attempt = None
            attempt.emit(last=all(str(report.outcome) != "rerun" for report in attempt.reports))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            emit("broke", error={"message": f"A worker of pytest-xdist crashed: {error}"})

    def pytest_sessionfinish(self) -> None:
        if self._attempt:
            self._attempt.emit(last=True)
            self._attempt = None
        if not self._worker:
            emit("finished")


def case_of(item: pytest.Item) -> dict[str, Any]:
    """It is made from names, since xdist changes the node ids of grouped tests."""
    chain = item.listchain()
    start = max((index for index, node in enumerate(chain) if isinstance(node, pytest.File)), default=0)
    names = [node.name for node in chain[start + 1 :]]
    file = Path(os.path.relpath(item.path, item.config.rootpath)).as_posix()
    browser = item.callspec.params.get("browser_name", "") if hasattr(item, "callspec") else ""
    path, line, _ = item.reportinfo()
    return {
        "project": str(browser),
        "file": file,
        "titles": [*names[:-1], _without(str(browser), item.name)],
        "path": str(path),
        "line": 1 if line is None else max(line, 0) + 1,
        "handle": "::".join([file, *names]),
    }


def _without(browser: str, name: str) -> str:
    """The browser is shown as the project, so `test_cart[chromium-empty]` is titled `test_cart[empty]`."""
    function, _, parameters = name.partition("[")
    parts = parameters[:-1].split("-")
    if not browser or browser not in parts:
        return name
    parts.remove(browser)
    return f"{function}[{'-'.join(parts)}]" if parts else function
