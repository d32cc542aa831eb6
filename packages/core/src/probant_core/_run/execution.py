"""One run, from resolved inputs to its manifest, however it ends."""

from __future__ import annotations

import asyncio
import platform
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from probant_core import _git
from probant_core._config.command_line import command_line, shown
from probant_core._config.run_config import RunConfig, check_only
from probant_core._errors import BlockedError, UsageError
from probant_core._evidence import Spool, new_run_id
from probant_core._internal_errors import as_blocked, lack_of_room
from probant_core._run.check_runner import Part
from probant_core._run.deadline import CANCELLED, Deadline
from probant_core._saved.write import warm_up
from probant_core._schema.manifest import Blocker, Checkout, CheckResult, Manifest, TargetInfo, Waiver
from probant_core._schema.progress import Listener, Notice
from probant_core._shards.split import shard_of
from probant_core._verdict.outcome import as_blocker, outcome_of, run_blocker
from probant_core._version import __version__
from probant_core._visual import Album, ClaimScreenshots, trail_of

if TYPE_CHECKING:
    from probant_core._browser.chromium.browser import Chromium
    from probant_core._browser.chromium.launch import Launcher
    from probant_core._claims.run_context import RunContext

_TURNS_TO_SPAWN = 20
"""Turns of the event loop in which the driver gets spawned, so that it boots during the imports to come."""
_CHORES_WHEN_STOPPED = 3.0


class Execution:
    """Prepares every part, reaches the app, and runs the parts one after the other."""

    def __init__(
        self,
        config: RunConfig,
        parts: Sequence[Part],
        spool: Spool,
        launcher: Callable[[], Launcher],
        emit: Listener,
        clock: Deadline,
        head_root: Path | None = None,
    ) -> None:
        """With `head_root`, this is the base's run."""
        self.album = _album(config)
        self.unreached: Blocker | None = None
        """Why the app could not be started or reached."""
        self._clock = clock
        self._head_root = head_root
        self._over = False
        self._config = config
        self._parts = parts
        self._spool = spool
        self._launcher = launcher
        self._emit = emit
        self._run_id, self._started_at, self._began = new_run_id(), datetime.now(UTC), time.monotonic()
        self._warnings: list[str] = []
        self._failed_groundwork: list[CheckResult] = []
        self._versions = {"probant": __version__, "python": platform.python_version()}
        self._checkout: Checkout | None = None
        self._target = config.address and TargetInfo(url=config.address.base, started=False)
        self._shard = shard_of(config.plan, config.options, ())
        self._obstacle: Blocker | None = None
        self._mishap: Blocker | None = None
        self._no_browser: BlockedError | None = None

    @property
    def _stopped(self) -> Blocker | None:
        return self._mishap or (None if self._over else self._clock.stopped)

    async def run(self) -> None:
        """Runs the checks. However it ends, it leaves no child behind."""
        try:
            await self._work()
        except UsageError:
            raise
        except Exception as error:  # What has finished is still worth its report.
            self._spool.error = self._spool.error or lack_of_room(error)
            self._mishap = as_blocker(as_blocked(error))
        self._over = self._clock.stopped is None

    async def _work(self) -> None:
        async with AsyncExitStack() as stack:
            if self._config.needs.browser or self._config.options.verifies:
                warming = asyncio.create_task(self._browser())
                stack.callback(lambda: warming.cancel() or warming.cancelled() or warming.exception())
                for _ in range(_TURNS_TO_SPAWN):
                    await asyncio.sleep(0)
            for part in self._parts:
                await part.prepare(stack)
            ids = [check_id for part in self._parts for check_id in part.ids()]
            check_only(() if self._config.options.picks else self._config.options.only, ids)
            self._shard = shard_of(self._config.plan, self._config.options, ids)
            self._checkout = await _git.read_checkout(self._config.plan.root)
            if not all(part.idle for part in self._parts):
                await self._run_parts(await self._open(stack))

    async def _run_parts(self, venue: RunContext) -> None:
        venue.later(asyncio.to_thread(warm_up))
        try:
            for part in self._parts:
                if death := venue.target.death():
                    await part.block(as_blocker(death))
                if not part.idle:
                    await part.run(venue)
            if death := venue.target.death():
                self._obstacle = as_blocker(death)
            self._target = await venue.target.finish() or self._target
            self._warnings += venue.target.warnings
            await venue.finish_chores()
        finally:
            await venue.finish_chores(within=_CHORES_WHEN_STOPPED)

    async def _open(self, stack: AsyncExitStack) -> RunContext:
        """Reaches the app. If that fails, the parts are told, and what does not need it still runs."""
        from probant_core._app.follow import following
        from probant_core._app.http import Client
        from probant_core._app.target import TargetSpec, open_target
        from probant_core._claims.run_context import RunContext
        from probant_core._claims.shared_setup import SharedSetup

        config, plan = self._config, self._config.plan
        insecure = any(each.ignore_https_errors for each in (plan.browser, *(c.browser for c in config.selected)))
        client = await stack.enter_async_context(Client(config.address, config.headers, insecure=insecure))
        spec = TargetSpec(
            address=config.address,
            cwd=plan.root,
            log_path=self._spool.reserve(None, "app.log", "log")[0],
            start=config.start,
            start_timeout=plan.start_timeout,
            reuse_server=plan.reuse_server,
            env=config.environment,
            wait=config.options.wait,
            preview_commit=config.options.preview_commit,
            expected_commit=_git.expected_commit(self._checkout, config.environment),
        )
        try:
            target = await stack.enter_async_context(open_target(spec, client, notify=self._notify))
            self._target = target.info
        except BlockedError as error:
            self.unreached = as_blocker(error)
            for part in self._parts:
                await part.block(self.unreached)
            nowhere = TargetSpec(address=None, cwd=spec.cwd, log_path=spec.log_path)
            target = await stack.enter_async_context(open_target(nowhere, client, notify=self._notify))
        if plan.log:
            stack.enter_context(following(plan.root / plan.log, target.log, spec.log_path))
            stack.callback(self._warn_if_missing, plan.root / plan.log)
        groundwork = SharedSetup(self._failed_groundwork)
        stack.push_async_callback(groundwork.close)
        return RunContext(
            plan=plan,
            options=config.options,
            address=config.address,
            headers=config.headers,
            environment=config.environment,
            client=client,
            target=target,
            browser=self._browser,
            groundwork=groundwork,
            spool=self._spool,
            redactor=config.redactor,
            emit=self._emit,
            warnings=self._warnings,
            versions=self._versions,
            why_stopped=lambda: self._stopped or CANCELLED,
            album=self.album,
            head_root=self._head_root,
        )

    def _warn_if_missing(self, log: Path) -> None:
        if not log.is_file():
            self._warnings.append(f"The plan's `log:` names {self._config.plan.log}, which is not a file.")

    async def _browser(self) -> Chromium:
        """One that could not be had is not tried again for each claim."""
        if self._no_browser:
            raise self._no_browser
        try:
            chromium = await self._launcher().get(headed=self._config.options.headed, notify=self._notify)
        except BlockedError as error:
            self._no_browser = error
            raise
        self._versions["chromium"] = chromium.version
        return chromium

    def _notify(self, text: str) -> None:
        self._emit(Notice(self._config.redactor.text(text)))

    def manifest(self) -> Manifest:
        """What has been found so far, not yet redacted."""
        config, plan = self._config, self._config.plan
        stopped = self._stopped or CANCELLED
        checks = (*self._failed_groundwork, *(check for part in self._parts for check in part.results(stopped)))
        found = (self._stopped, *(part.blocker for part in self._parts), self._obstacle)
        build = self._target.build if self._target else None
        blocker = next(filter(None, found), None) or run_blocker(
            checks, build, strict=config.options.strict, whole=not self._shard
        )
        return Manifest(
            run_id=self._run_id,
            outcome=outcome_of(checks, blocker),
            blocker=blocker,
            started_at=self._started_at,
            duration_ms=round((time.monotonic() - self._began) * 1000),
            project=plan.root.name,
            plan=shown(plan.path, plan.root) if plan.path else None,
            command=command_line(config.options),
            target=self._target,
            checkout=self._checkout,
            shard=self._shard,
            waivers=tuple(Waiver(id=name, reason=reason) for name, reason in plan.waivers.items()),
            versions=self._versions,
            warnings=tuple(self._warnings),
            checks=checks,
        )


def _album(config: RunConfig) -> Album:
    wanted = config.selected if config.options.compare or config.options.save_baseline else ()
    return {
        claim.id: ClaimScreenshots(
            claim.screen, trail_of(p.step for p in config.plan.before_each + claim.steps), mask=claim.mask
        )
        for claim in wanted
        if claim.steps
    }
