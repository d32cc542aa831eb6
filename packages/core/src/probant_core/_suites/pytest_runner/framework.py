"""Starts pytest with probant's plugin, to list or to run."""

import asyncio
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

from probant_core._errors import BlockedError, UsageError
from probant_core._process import start
from probant_core._schema.base import tail
from probant_core._schema.suite_facts import Attempt, TestCase, TestError
from probant_core._suites.framework import (
    OTHER_BROWSER,
    AttemptEnded,
    AttemptStarted,
    Event,
    RunPlanned,
    SuiteConfig,
    SuiteError,
    SuiteWarning,
    TestList,
)
from probant_core._suites.journal import Entry, follow
from probant_core._suites.pytest_runner.news import news_of
from probant_core._suites.pytest_runner.project import Python, find_python

_PLUGIN: Final = "probant_pytest"
_BROWSERS: Final = ("chromium", "firefox", "webkit")
_USAGE_ERROR: Final = 4
_ORDINARY_EXITS: Final = (0, 1, 5)  # All passed, some failed, and none matched.
_QUOTED: Final = 1500
_NO_VIDEO: Final = "Tests have no video, since Playwright's own ffmpeg is missing. --install-browsers adds it."


class PytestFramework:
    """The project's own pytest-playwright. Its absence is found out, as a `UsageError`, on first use."""

    name: Final = "pytest"

    def __init__(self, suite: SuiteConfig) -> None:
        if unknown := [project for project in suite.projects if project not in _BROWSERS]:
            raise UsageError(
                f'There is no project "{unknown[0]}". With pytest, --project is a browser: {", ".join(_BROWSERS)}.'
            )
        self._suite = suite
        self._found: Python | None = None
        self._finding = asyncio.Lock()

    @property
    def versions(self) -> Mapping[str, str]:
        versions = self._found.versions if self._found else {}
        return {name: version for name, version in versions.items() if name.startswith("pytest")}

    async def install_browsers(self) -> None:
        suite = self._suite
        command = [str((await self._python()).program), "-m", "playwright", "install", *suite.projects]
        child = await start(command, cwd=suite.folder, env=suite.environment, output=suite.log)
        try:
            code = await child.wait()
        finally:
            await child.stop()
        if code:
            remedy = "See what its output says, or set PROBANT_BROWSER to the path of a Chromium."
            raise BlockedError("no_browser", f"`playwright install` exited with {code}.", remedy, log=_end(suite.log))

    async def list_tests(self, *, filtered: bool) -> TestList:
        told: list[Event] = []
        settings = {"options": {"collectonly": True}, "filtered": filtered}
        await self._pytest(settings if filtered else settings | {"grep": None}, told.append, log=None)
        cases = tuple(case for news in told if isinstance(news, RunPlanned) for case in news.cases)
        return TestList(cases, tuple(news.error for news in told if isinstance(news, SuiteError)))

    async def run(self, only: Sequence[TestCase] | None, emit: Callable[[Event], None]) -> None:
        suite = self._suite
        video = suite.video and (await self._python()).has_ffmpeg(suite.environment)
        if suite.video and not video:
            emit(SuiteWarning(_NO_VIDEO))
        options: dict[str, object] = {
            "screenshot": "on" if suite.keep_all else "only-on-failure",
            "tracing": "on" if suite.keep_all or suite.trace_all else "retain-on-failure",
            "video": ("on" if suite.keep_all else "retain-on-failure") if video else "off",
            "headed": suite.headed,
        }
        handles = None if only is None else [case.handle for case in only]
        await self._pytest({"options": options, "only": handles, "workers": suite.workers}, emit, log=suite.log)

    async def _python(self) -> Python:
        async with self._finding:
            self._found = self._found or await find_python(self._suite.folder, self._suite.environment)
        return self._found

    async def _pytest(self, changes: Mapping[str, Any], emit: Callable[[Event], None], *, log: Path | None) -> None:
        """One run of pytest, with a folder of its own, since listing and running overlap."""
        suite, python = self._suite, await self._python()
        folder = Path(tempfile.mkdtemp(prefix="pytest-", dir=suite.scratch))
        log, journal = log or folder / "log", folder / "journal"
        command = [str(python.program), "-m", "pytest", "-p", _PLUGIN, "-o", f"cache_dir={folder / 'cache'}"]
        command += ["-o", f"log_file={folder / 'logging'}", *(["-c", str(suite.config)] if suite.config else [])]
        environment = _prepare(folder, _settings(suite, folder, journal, changes), suite.environment)
        listener = _Listener(emit)
        try:
            code = await follow(
                command, cwd=suite.folder, env=environment, log=log, journal=journal, read=listener.read
            )
        finally:
            listener.close()
        if listener.broke:
            return
        if (not listener.planned and code >= 0) or code == _USAGE_ERROR:
            raise UsageError(f"pytest could not start. Fix what it says, and run again:\n{_end(log)}")
        if not listener.finished or code not in _ORDINARY_EXITS:
            emit(SuiteError(TestError(f"pytest stopped early, with exit code {code}.\n{_end(log)}")))


class _Listener:
    """Passes the journal on, and remembers what says how pytest ended."""

    def __init__(self, emit: Callable[[Event], None]) -> None:
        self.planned = self.broke = self.finished = False
        self._emit = emit
        self._running: set[TestCase] = set()

    def read(self, entry: Entry) -> None:
        match news := news_of(entry):
            case None:
                self.finished = True
                return
            case RunPlanned():
                self.planned = True
            case SuiteError():
                self.broke = True
            case AttemptStarted(case):
                self._running.add(case)
            case AttemptEnded(case):
                self._running.discard(case)
        self._emit(news)

    def close(self) -> None:
        """Ends the attempts whose process died before it could."""
        for case in self._running:
            self._emit(AttemptEnded(case, Attempt(status="interrupted")))


def _settings(suite: SuiteConfig, folder: Path, journal: Path, changes: Mapping[str, Any]) -> dict[str, Any]:
    address = suite.address
    # Tests write f"{base_url}/login", so a bare origin has no slash at its end.
    options = {"base_url": address.origin if address.path == "/" else address.base, "output": str(folder)}
    return {
        "journal": str(journal),
        "origin": address.origin,
        "query": address.query,
        "headers": dict(suite.headers),
        "other_browser": OTHER_BROWSER,
        "browser": suite.browser and str(suite.browser),
        "grep": suite.grep,
        "projects": suite.projects,
        "filtered": True,
        "only": None,
        "workers": None,
        **changes,
        "options": options | changes["options"],
    }


def _prepare(folder: Path, settings: Mapping[str, Any], environment: Mapping[str, str]) -> dict[str, str]:
    """Lays out the plugin and its settings, and gives the environment in which pytest finds them."""
    modules = folder / "modules"
    shutil.copytree(Path(__file__).with_name(_PLUGIN), modules / _PLUGIN, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
    return {
        **environment,
        "PROBANT_PYTEST_SETTINGS": str(folder / "settings.json"),
        "PYTHONPATH": os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), str(modules)])),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
    }


def _end(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(log.stat().st_size - 8 * _QUOTED, 0))
        return tail(file.read().decode(errors="replace").strip(), _QUOTED)
