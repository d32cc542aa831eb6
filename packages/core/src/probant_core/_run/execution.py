"""Runs all the checks of one side of a run: the head, or the base of a comparison."""

from __future__ import annotations

import asyncio
import platform
from contextlib import AsyncExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from probant_core import _git
from probant_core._config.run_config import RunConfig
from probant_core._config.selection import require_known_ids
from probant_core._errors import UsageError
from probant_core._evidence import Spool
from probant_core._internal_errors import blocker_for, disk_full_error
from probant_core._run.check_runner import CheckRunner
from probant_core._run.progress import notifier
from probant_core._run.run_services import RunServices
from probant_core._runtime.results import ExecutionResults
from probant_core._saved.write import load_renderers
from probant_core._schema.manifest import Blocker, Checkout, TargetInfo
from probant_core._shards.split import shard_of
from probant_core._tasks import BackgroundTasks
from probant_core._verdict.outcome import as_blocker, run_blocker
from probant_core._version import __version__

if TYPE_CHECKING:
    from probant_core._runtime.app_session import AppSession
    from probant_core._runtime.run_context import RunContext
    from probant_core.ports import ModelLoop

_TURNS_TO_SPAWN = 20
"""Turns of the event loop in which Playwright's driver gets spawned, so that it boots during the imports to come."""
_CLEANUP_TIMEOUT = 3.0
"""Seconds that background work gets once the run has been stopped."""
_KEPT_APP_LOG = 250_000
"""Characters of its log that an app which outlives the run adds to the evidence."""


class Execution:
    """Prepares the runners, opens the app session, and has each runner run its checks."""

    def __init__(
        self,
        config: RunConfig,
        services: RunServices,
        spool: Spool,
        *,
        app: AppSession | None = None,
        model_loop: ModelLoop | None = None,
    ) -> None:
        """With `app`, the checks run in that session, which stays open. A `model_loop` stands in for the model."""
        self._config = config
        self._services = services
        self._spool = spool
        self._kept_app = app
        self._model_loop = model_loop
        self._run: RunContext | None = None
        self._ids: list[str] = []
        self._checkout: Checkout | None = None
        self._app_exit: Blocker | None = None
        self._internal_error: Blocker | None = None
        self._ended_in_time = False

    async def run(self) -> None:
        """Runs the checks. However it ends, it leaves no child behind, and `results` says how far it got."""
        try:
            async with AsyncExitStack() as stack:
                await self._prepare(stack)
                if any(runner.has_work for runner in self._runners):
                    await self._run_checks(await self._open_app(stack))
        except UsageError:
            raise
        except Exception as error:  # What has finished is still worth its report.
            self._spool.error = self._spool.error or disk_full_error(error)
            self._internal_error = blocker_for(error)
        self._ended_in_time = self._services.deadline.stopped is None

    def results(self) -> ExecutionResults:
        """What has been found so far, not yet redacted."""
        config, deadline = self._config, self._services.deadline
        stopped = self._internal_error or (None if self._ended_in_time else deadline.stopped)
        found = [runner.results(stopped or deadline.stop_reason()) for runner in self._runners]
        checks = [check for results in found for check in results.checks]
        target = self._target()
        build = target.build if target else None
        blockers = [stopped, *(results.blocker for results in found), self._app_exit]
        blockers.append(run_blocker(checks, build, strict=config.options.strict, whole=not config.options.shard))
        versions = {"probant": __version__, "python": platform.python_version()}
        if self._services.browser.version:
            versions["chromium"] = self._services.browser.version
        selection = config.selection
        return ExecutionResults(
            checks=checks,
            blocker=next(filter(None, blockers), None),
            unreachable=self._run.app.blocker if self._run else None,
            target=target,
            checkout=self._checkout,
            shard=shard_of(config.plan, config.options, self._ids, selection.ids, filtered=selection.filtered),
            warnings=[*(warning for results in found for warning in results.warnings), *self._warnings()],
            versions=versions | {name: version for results in found for name, version in results.versions.items()},
            screenshots={name: shots for results in found for name, shots in results.screenshots.items()},
        )

    @cached_property
    def _runners(self) -> list[CheckRunner]:
        """One for each kind of check that the run has. They are imported only here, while the browser starts."""
        from probant_core._claims.claims_runner import ClaimsRunner
        from probant_core._claims.shared_setup import SharedSetup

        config, services = self._config, self._services
        setup = SharedSetup(services.emit)
        runners: list[CheckRunner] = [ClaimsRunner(config, setup, services.emit)]
        if config.plan.suite is not None:
            from probant_core._suites.suite_runner import SuiteRunner

            runners.append(SuiteRunner(config, self._spool, services.redactor, services.emit))
        if config.plan.checks:
            from probant_core._agent_checks.agent_runner import AgentRunner

            runners.append(AgentRunner(config, setup, services.redactor, services.emit, self._model_loop))
        return runners

    async def _prepare(self, stack: AsyncExitStack) -> None:
        if self._config.needs_browser:
            launching = asyncio.create_task(self._launch_browser())
            stack.callback(launching.cancel)
            for _ in range(_TURNS_TO_SPAWN):
                await asyncio.sleep(0)
        for runner in self._runners:
            await runner.prepare(stack)
        self._ids = [check_id for runner in self._runners for check_id in runner.ids()]
        if not self._config.selection.filtered:
            require_known_ids(self._config.selection.ids, self._ids)
        self._checkout = await _git.read_checkout(self._config.app.root)

    async def _launch_browser(self) -> None:
        with suppress(Exception):  # The first check that needs the browser meets the same error, and reports it.
            await self._services.browser.get()

    async def _open_app(self, stack: AsyncExitStack) -> AppSession:
        from probant_core._runtime.app_session import open_app_session

        if app := self._kept_app:
            stack.callback(self._save_log, app, app.target.log.mark())
            return app
        services = self._services
        session = open_app_session(
            self._config.app,
            services.browser,
            services.redactor,
            log_file=self._spool.reserve(None, "app.log", "log")[0],
            expected_commit=_git.expected_commit(self._checkout, self._config.app.environment),
            notify=notifier(services.emit, services.redactor),
        )
        return await stack.enter_async_context(session)

    def _save_log(self, app: AppSession, mark: int) -> None:
        if log := app.target.log.since(mark, _KEPT_APP_LOG):
            self._spool.put(None, "app.log", "log", log)

    async def _run_checks(self, app: AppSession) -> None:
        from probant_core._runtime.run_context import RunContext, UniqueValues, VideoEncoder

        background = BackgroundTasks()
        self._run = RunContext(
            config=self._config,
            app=app,
            spool=self._spool,
            background=background,
            videos=VideoEncoder(self._spool, background),
            unique_values=UniqueValues(for_screenshots=self._config.takes_screenshots),
            stop_reason=self._services.deadline.stop_reason,
        )
        background.start(asyncio.to_thread(load_renderers))
        try:
            if app.blocker:
                for runner in self._runners:
                    await runner.block(app.blocker)
            for runner in self._runners:
                if exit_error := app.target.exit_error():
                    await runner.block(as_blocker(exit_error))
                if runner.has_work:
                    await runner.run(self._run)
            if exit_error := app.target.exit_error():
                self._app_exit = as_blocker(exit_error)
            await app.target.recheck_commit()
            await background.finish()
        finally:
            await background.finish(timeout=_CLEANUP_TIMEOUT)

    def _target(self) -> TargetInfo | None:
        if self._run and (info := self._run.app.target.info):
            return info
        address = self._config.app.address
        return TargetInfo(url=address.base, started=False) if address else None

    def _warnings(self) -> list[str]:
        if self._run is None:
            return []
        warnings = [*self._run.videos.warnings, *self._run.app.target.warnings]
        app = self._config.app
        if app.log and not (app.root / app.log).is_file():
            warnings.append(f"The plan's `log:` names {app.log}, which is not a file.")
        return warnings
