"""Starts Playwright, to install, list or run."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from probant_core._errors import BlockedError, UsageError
from probant_core._schema.base import shorten, tail
from probant_core._schema.suite import RunnerName
from probant_core._schema.suite_facts import TestCase, TestError
from probant_core._suites.framework import Event, RunPlanned, SuiteConfig, SuiteError, TestList
from probant_core._suites.journal import follow
from probant_core._suites.playwright_runner.crashes import CrashReading
from probant_core._suites.playwright_runner.project import find_project
from probant_core._suites.playwright_runner.reading import BAD_FILTER, Reading
from probant_core._suites.playwright_runner.wrapper import wrapper_for
from probant_core._text import strip_terminal_codes
from probant_core._verdict.suite import OTHER_BROWSER

_JS = Path(__file__).parent / "js"
_OVERRIDING = ("PW_TEST_REPORTER", "PWTEST_WATCH", "TEST_WORKER_INDEX")
_FOREIGN_FRAME = re.compile(r"^\s+at .*(?:node_modules|node:|<anonymous>|\.probant-\d|playwright_runner).*\n?", re.M)
_TAGS = r"( @\S+)*"


class PlaywrightFramework:
    """See `TestFramework`."""

    name: RunnerName = "playwright"

    def __init__(self, suite: SuiteConfig) -> None:
        self._suite = suite
        self._project = find_project(suite.folder, suite.config, suite.environment)
        self._version = ""

    @property
    def versions(self) -> Mapping[str, str]:
        return {self._project.package: self._version} if self._version else {}

    async def install_browsers(self) -> None:
        code, output = await self._start(["install"], self._new_folder(), self._suite.log, Reading(lambda _: None))
        if code:
            reason = f"`playwright install` exited with {code}."
            raise BlockedError("no_browser", reason, "See playwright.log for why.", log=tail(output, 2000))

    async def list_tests(self, *, filtered: bool) -> TestList:
        news: list[Event] = []
        folder = self._new_folder()
        await self._test(["--list", *(self._filters() if filtered else ())], folder, folder / "log", news.append)
        cases = (case for item in news if isinstance(item, RunPlanned) for case in item.cases)
        return TestList(tuple(cases), tuple(item.error for item in news if isinstance(item, SuiteError)))

    async def run(self, only: Sequence[TestCase] | None, emit: Callable[[Event], None]) -> None:
        suite = self._suite
        flags = [*self._filters()] if only is None else [f"--grep=/{'|'.join(dict.fromkeys(map(_pattern, only)))}/"]
        flags += ["--headed"] * suite.headed + [f"--workers={suite.workers}"] * (suite.workers is not None)
        await self._test(flags, self._new_folder(), suite.log, emit)

    def _filters(self) -> Sequence[str]:
        grep = [f"--grep={self._suite.grep}"] if self._suite.grep else []
        return [*grep, *(f"--project={project}" for project in self._suite.projects)]

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._suite.scratch))

    async def _test(self, flags: Sequence[str], folder: Path, log: Path, emit: Callable[[Event], None]) -> None:
        reading = CrashReading(emit)
        try:
            with wrapper_for(self._project) as wrapper:
                words = ["test", f"--config={wrapper}", f"--output={folder / 'output'}", *flags]
                code, output = await self._start(words, folder, log, reading)
        finally:
            self._version = reading.version or self._version
        refusal = None if reading.finished else BAD_FILTER.search(output)
        if said := reading.bad_filter or (refusal and refusal[0]):
            raise UsageError(f"Playwright refused the filter: {said.rstrip('.')}. Check --project and --grep.")
        if not reading.loaded and code >= 0:  # A signal is not the config's fault.
            config = self._project.config or "The default config"
            said = shorten(_FOREIGN_FRAME.sub("", output).replace(str(wrapper), str(config)).strip(), 2000)
            raise UsageError(f"{config} does not load. Fix it until `playwright test --list` works.\n{said}")
        if not reading.finished:
            emit(SuiteError(TestError(f"Playwright ended early, with exit code {code}.\n{tail(output, 2000)}")))

    async def _start(self, words: Sequence[str], folder: Path, log: Path, reading: Reading) -> tuple[int, str]:
        """The exit code, and the end of the output."""
        project, journal, settings = self._project, folder / "journal", folder / "settings.json"
        settings.write_text(json.dumps(self._settings(journal, running="--list" not in words)), encoding="utf-8")
        env = {name: value for name, value in self._suite.environment.items() if name not in _OVERRIDING}
        env |= {"PROBANT_SUITE_SETTINGS": str(settings), "PROBANT_SUITE_WRAPPING": str(_JS / "config.cjs")}
        if project.node_options:
            env["NODE_OPTIONS"] = f"{project.node_options} {env.get('NODE_OPTIONS', '')}"
        before = log.stat().st_size if log.exists() else 0
        argv = [project.node, str(_JS / "cli.cjs"), *words]
        try:
            code = await follow(argv, cwd=project.folder, env=env, log=log, journal=journal, read=reading.read)
        except OSError as error:
            raise UsageError(f"Playwright could not be started: {error}. Check that `node --version` works.") from error
        return code, _end_of(log, before)

    def _settings(self, journal: Path, *, running: bool) -> dict[str, object]:
        """What `js/shared.cjs` reads."""
        suite = self._suite
        recording = "on" if suite.keep_all else "retain-on-failure"
        return {
            "package": self._project.package,
            "resolveFrom": str(self._project.home / "package.json"),
            "journal": str(journal),
            "running": running,
            "base": suite.address.base,
            "origin": suite.address.origin,
            "query": suite.address.query,
            "headers": dict(suite.headers),
            "otherBrowser": OTHER_BROWSER,
            "browser": suite.browser and str(suite.browser),
            "screenshot": "on" if suite.keep_all else "only-on-failure",
            "video": recording if suite.video else "off",
            "trace": "on" if suite.trace_all else recording,
        }


def _pattern(case: TestCase) -> str:
    """Matches the text that `--grep` sees for this test: its project, file and titles, each followed by its tags."""
    file = r"[\\/]".join(map(_literal, case.file.split("/")))
    parts = (*filter(None, [_literal(case.handle)]), file, *map(_literal, case.titles))
    return rf"^ *(@\S+ +)*{f'{_TAGS} '.join(parts)}{_TAGS}$"


def _literal(text: str) -> str:
    return re.sub(r"[\0-\x1f$(-+./?\[-^{-}\u2028\u2029\ud800-\udfff]", lambda sign: f"\\u{ord(sign[0]):04x}", text)


def _end_of(log: Path, start: int) -> str:
    with log.open("rb") as file:
        file.seek(max(start, file.seek(0, os.SEEK_END) - 32_000))
        return strip_terminal_codes(file.read().decode("utf-8", "replace"))
