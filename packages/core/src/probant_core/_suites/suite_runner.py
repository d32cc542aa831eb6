"""The `CheckRunner` for the project's own tests."""

import asyncio
import shutil
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

from probant_core._browser.chromium.find import browser_endpoint, find_browser
from probant_core._config.run_config import RunConfig
from probant_core._errors import BlockedError, UsageError
from probant_core._evidence import Spool
from probant_core._process import remove_on_death
from probant_core._redaction import Redactor
from probant_core._runtime.results import RunnerResults
from probant_core._runtime.run_context import RunContext
from probant_core._schema.manifest import Blocker
from probant_core._schema.progress import CheckFinished, ChecksFound, Listener, Notice
from probant_core._shards.split import in_this_shard
from probant_core._suites.attempt_evidence import AttemptEvidence
from probant_core._suites.choose import choose_framework
from probant_core._suites.framework import SuiteConfig, TestFramework, TestList
from probant_core._suites.monitor import SuiteMonitor
from probant_core._suites.playwright_runner.project import config_in
from probant_core._suites.pytest_runner import uses_pytest
from probant_core._suites.results import SuiteResults


class SuiteRunner:
    """Runs the suite. Listing its tests costs about a second, so that is done only if the run will not tell enough."""

    _framework: TestFramework
    _filtered: bool

    def __init__(self, config: RunConfig, spool: Spool, redactor: Redactor, emit: Listener) -> None:
        assert config.plan.suite is not None
        assert config.app.address is not None
        self._config, self._keys, self._address = config, config.plan.suite, config.app.address
        self._spool = spool
        self._emit = emit
        self._evidence = AttemptEvidence(
            spool, redactor, config.plan.root, config.options.keep_evidence, config.options.trace
        )
        self._results = SuiteResults("playwright", self._evidence, self._address.owns)
        self._warnings: list[str] = []
        self._versions: dict[str, str] = {}
        self._app_blocker: Blocker | None = None
        self._in_other_shards: set[str] = set()
        self._listed = self._over = self._selected_anywhere = False

    @property
    def has_work(self) -> bool:
        return not self._over

    @property
    def _selects_tests(self) -> bool:
        return bool(self._config.selection.ids or self._config.options.shard)

    def _run_blocker(self) -> Blocker | None:
        if self._app_blocker and not self._results.selected:
            return self._app_blocker
        found = self._results.blocker(self._app_blocker) if self._over else None
        # The tests that were selected may all be in other shards.
        return None if found and found.cause == "nothing_ran" and self._selected_anywhere else found

    async def prepare(self, stack: AsyncExitStack) -> None:
        config = self._config
        suite = self._suite(_scratch(stack))
        try:
            self._framework = choose_framework(suite, self._keys.runner)
        except UsageError as error:
            if config.plan.path or config.options.suite_alone or config_in(suite.folder):
                raise
            raise UsageError(f"There is no plan: write .probant/plan.yaml to check claims. {error}") from None
        self._filtered = bool(suite.grep or suite.projects)
        self._results = SuiteResults(self._framework.name, self._evidence, self._address.owns)
        if config.options.install_browsers:
            await self._install_browsers()
        if config.plan.claims or self._selects_tests:
            await self._list()
            self._over = not self._results.selected

    def ids(self) -> list[str]:
        # A test that `--only` names may be in a file that does not load, and that error is the one to show.
        return [
            *(test.id for test in self._results.tests),
            *(self._config.selection.ids if self._results.errors else ()),
        ]

    async def block(self, blocker: Blocker) -> None:
        if self._over:
            return
        if not self._listed:
            await self._list()
        self._app_blocker, self._over = blocker, True
        for test in self._results.selected:
            self._emit(CheckFinished(test.id, "blocked", 0))

    async def run(self, run: RunContext) -> None:
        results, framework = self._results, self._framework
        monitor = SuiteMonitor(results, run.app.target, run.app.redactor, self._emit)
        unfiltered = asyncio.create_task(self._list_unfiltered())
        try:
            await monitor.run(framework, [test.case for test in results.selected] if self._selects_tests else None)
            if not (monitor.planned and monitor.planned.complete):
                results.focused = bool(monitor.planned and monitor.planned.cases)
                if not self._listed:
                    results.add_tests((await framework.list_tests(filtered=True)).cases, selected=True)
            await unfiltered
            self._over = True
        finally:
            self._warnings += monitor.warnings
            self._versions.update(framework.versions)
            unfiltered.cancel()
            (listing,) = await asyncio.gather(unfiltered, return_exceptions=True)
            if isinstance(listing, TestList):
                results.add_tests(listing.cases, selected=False)

    def results(self, stopped: Blocker) -> RunnerResults:
        results = self._results.check_results(self._app_blocker if self._over else stopped)
        checks = [result for result in results if result.selected or result.id not in self._in_other_shards]
        return RunnerResults(checks, self._run_blocker(), self._warnings, self._versions)

    async def _list(self) -> None:
        listings = await asyncio.gather(
            self._framework.list_tests(filtered=True), self._list_unfiltered(), return_exceptions=True
        )
        for listing, filtered in zip(listings, (True, False), strict=True):
            if isinstance(listing, BaseException):
                raise listing
            self._results.add_errors(listing.errors if filtered else ())
            for test in map(self._results.record_for, listing.cases):
                test.selected |= filtered and self._config.selection.includes(test.id)
        self._keep_this_shard()
        self._listed = True
        self._emit(ChecksFound(len(self._results.selected)))

    def _keep_this_shard(self) -> None:
        """Unselects other shards' tests. Shards take whole files, since the tests of one may depend on each other."""
        tests = self._results.tests
        self._selected_anywhere = bool(self._results.selected)
        tests.sort(key=lambda test: (not test.selected, test.case.file, test.case.project))
        own = in_this_shard(((test.case.file, test.case.project) for test in tests), self._config.options)
        for test in tests:
            if (test.case.file, test.case.project) not in own:
                test.selected = False
                self._in_other_shards.add(test.id)

    async def _list_unfiltered(self) -> TestList:
        """The tests with those that the filters leave out, unless they are known or there are none."""
        return await self._framework.list_tests(filtered=False) if self._filtered and not self._listed else TestList(())

    async def _install_browsers(self) -> None:
        """Runs `playwright install`. The tests still run if it fails, since their browsers may be there."""
        self._emit(Notice("Running the project's `playwright install`"))
        try:
            await self._framework.install_browsers()
        except BlockedError as error:
            self._warnings.append(f"The browsers could not be installed. {error}")

    def _suite(self, scratch: Path) -> SuiteConfig:
        config, options, keys, base = self._config, self._config.options, self._keys, self._address.base
        folder = self._folder()
        config_file = options.cwd / options.config if options.config else folder / keys.config if keys.config else None
        return SuiteConfig(
            folder=folder,
            config=config_file and config_file.resolve(),
            grep=keys.grep if options.grep is None else options.grep,
            projects=options.projects or tuple(keys.projects),
            address=self._address,
            headers={name.lower(): value for name, value in config.app.browser_headers.items()},
            environment={**config.app.environment, "PROBANT_BASE_URL": base, "KATALEPSIS_BASE_URL": base} | _remote(),
            scratch=scratch,
            log=self._spool.reserve(None, "playwright.log", "log")[0],
            browser=_chosen_browser() if config.app.environment.get("PROBANT_BROWSER") else None,
            headed=options.headed,
            workers=options.parallel,
            video=not options.no_video,
            trace_all=options.trace or options.keep_evidence,
            keep_all=options.keep_evidence,
        )

    def _folder(self) -> Path:
        """The suite's folder. In a monorepo, one that is run alone is that of the package that the command is in."""
        root, options = self._config.plan.root, self._config.options
        if self._keys.folder:
            if not (folder := (root / self._keys.folder).resolve()).is_dir():
                raise UsageError(f"The plan's `suite.folder` is {folder}, which is not a folder. Check the path.")
            return folder
        here = options.suite_alone and not self._keys.config and (options.config or _has_suite(options.cwd))
        return options.cwd.resolve() if here else root


def _has_suite(folder: Path) -> bool:
    return bool(config_in(folder)) or uses_pytest(folder)


def _scratch(stack: AsyncExitStack) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="probant-suite-")).resolve()
    stack.callback(remove_on_death(folder))
    stack.callback(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _chosen_browser() -> Path:
    try:
        return find_browser()
    except BlockedError as error:
        raise UsageError(str(error)) from None


def _remote() -> dict[str, str]:
    """How Playwright Test is told to use a browser elsewhere."""
    remote = browser_endpoint()
    return {"PW_TEST_CONNECT_WS_ENDPOINT": remote, "PW_TEST_CONNECT_EXPOSE_NETWORK": "<loopback>"} if remote else {}
