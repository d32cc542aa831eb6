"""Starts pytest with probant's plugin, to list tests or run them."""

import asyncio
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Final

from probant_core._app import redirects
from probant_core._errors import UsageError
from probant_core._schema.base import tail
from probant_core._schema.suite_facts import Attempt, TestCase, TestError
from probant_core._suites.framework import SuiteConfig, TestList
from probant_core._suites.journal import AttemptEnded, Event, SuiteError, SuiteWarning
from probant_core._suites.launch import Launch, install_failed
from probant_core._suites.pytest_runner.project import Python, find_python

_PLUGIN: Final = "probant_pytest"
_BROWSERS: Final = ("chromium", "firefox", "webkit")
_USAGE_ERROR: Final = 4
_ORDINARY_EXITS: Final = (0, 1, 5)  # All passed, some failed, and none matched.
_NO_VIDEO: Final = "Tests have no video, since Playwright's own ffmpeg is missing. --install-browsers adds it."


class PytestFramework:
    """The `TestFramework` for a project's own pytest-playwright. If that is missing, first use raises `UsageError`."""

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
        return self._found.versions if self._found else {}

    async def install_browsers(self) -> None:
        suite = self._suite
        launch = Launch(suite, lambda _: None)
        command = [str((await self._python()).program), "-m", "playwright", "install", *suite.projects]
        if code := await launch.run(command, suite.folder, suite.environment, {}):
            raise install_failed(code, launch.output)

    async def list_tests(self, *, filtered: bool) -> TestList:
        launch = Launch(self._suite)
        await self._run_pytest(launch, {"filtered": filtered, "only": None, "workers": None})
        return launch.tests

    async def run(self, only: Sequence[TestCase] | None, emit: Callable[[Event], None]) -> None:
        suite = self._suite
        handles = None if only is None else [case.handle for case in only]
        settings: dict[str, object] = {"filtered": True, "only": handles, "workers": suite.workers}
        if suite.video and not (await self._python()).has_ffmpeg(suite.environment):
            settings["video"] = "off"
            emit(SuiteWarning(text=_NO_VIDEO))
        await self._run_pytest(Launch(suite, emit), settings)

    async def _python(self) -> Python:
        async with self._finding:
            self._found = self._found or await find_python(self._suite.folder, self._suite.environment)
        return self._found

    async def _run_pytest(self, launch: Launch, settings: dict[str, object]) -> None:
        """Runs pytest, and reports a run that did not reach its end."""
        suite, folder, journal = self._suite, launch.folder, launch.journal
        command = [str((await self._python()).program), "-m", "pytest", "-p", _PLUGIN]
        command += ["-o", f"cache_dir={folder / 'cache'}", "-o", f"log_file={folder / 'logging'}"]
        if suite.config:
            command += ["-c", str(suite.config)]
        settings |= {
            # Tests write f"{base_url}/login", so a bare origin has no slash at its end.
            "base_url": suite.address.origin if suite.address.path == "/" else suite.address.base,
            "listing": launch.is_listing,
            "headed": suite.headed,
            "grep": suite.grep,
            "projects": suite.projects,
        }
        try:
            code = await launch.run(command, suite.folder, _install_plugin(folder, suite.environment), settings)
        finally:
            for case in list(journal.running):  # Their process died before it could report their end.
                journal.add(AttemptEnded(case=case, attempt=Attempt(status="interrupted")))
        if journal.errors:
            return
        output = tail(launch.output, 1500)
        if (not journal.planned and code >= 0) or code == _USAGE_ERROR:
            raise UsageError(f"pytest could not start. Fix what it says, and run again:\n{output}")
        if not journal.finished or code not in _ORDINARY_EXITS:
            journal.add(SuiteError(error=TestError(f"pytest stopped early, with exit code {code}.\n{output}")))


def _install_plugin(folder: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """Copies the plugin into `folder`, and returns the environment in which pytest finds it."""
    modules = folder / "modules"
    shutil.copytree(Path(__file__).with_name(_PLUGIN), modules / _PLUGIN, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(redirects.__file__, modules / _PLUGIN)
    python_path = os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), str(modules)]))
    return {**environment, "PYTHONPATH": python_path, "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1"}
