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

from probant_core import __version__, _git
from probant_core._claims.mishap import as_blocked, lack_of_room
from probant_core._errors import BlockedError, UsageError
from probant_core._evidence import Spool, new_run_id
from probant_core._run.clock import CANCELLED, Clock
from probant_core._run.inputs import Inputs, check_only
from probant_core._run.part import Part
from probant_core._run.save import warm_up
from probant_core._run.shares import shard_of
from probant_core._run.wording import command_line, shown
from probant_core._schema.manifest import Blocker, Checkout, CheckResult, Manifest, TargetInfo, Waiver
from probant_core._schema.progress import Listener, Notice
from probant_core._verdict.outcome import as_blocker, outcome_of, run_blocker
from probant_core._visual import Album, Reel, trail_of

if TYPE_CHECKING:
    from probant_core._browser.chromium import Chromium
    from probant_core._browser.launch import Launcher
    from probant_core._claims.venue import Venue

_TURNS_TO_SPAWN = 20
"""Turns of the event loop in which the driver gets spawned, so that it boots during the imports to come."""
_CHORES_WHEN_STOPPED = 3.0


class Execution:
    """Prepares every part, reaches the app, and runs the parts one after the other."""

    def __init__(
        self,
        inputs: Inputs,
        parts: Sequence[Part],
        spool: Spool,
        launcher: Callable[[], Launcher],
        tell: Listener,
        clock: Clock,
        head_root: Path | None = None,
    ) -> None:
        """With `head_root`, this is the base's run."""
        self.album = _album(inputs)
        self.unreached: Blocker | None = None
        """Why the app could not be started or reached."""
        self._clock = clock
        self._head_root = head_root
        self._over = False
        self._inputs = inputs
        self._parts = parts
        self._spool = spool
        self._launcher = launcher
        self._tell = tell
        self._run_id, self._started_at, self._began = new_run_id(), datetime.now(UTC), time.monotonic()
        self._warnings: list[str] = []
        self._failed_groundwork: list[CheckResult] = []
        self._versions = {"probant": __version__, "python": platform.python_version()}
        self._checkout: Checkout | None = None
        self._target = inputs.address and TargetInfo(url=inputs.address.base, started=False)
        self._shard = shard_of(inputs.plan, inputs.options, ())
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
            if self._inputs.needs.browser or self._inputs.options.verifies:
                warming = asyncio.create_task(self._browser())
                stack.callback(lambda: warming.cancel() or warming.cancelled() or warming.exception())
                for _ in range(_TURNS_TO_SPAWN):
                    await asyncio.sleep(0)
            for part in self._parts:
                await part.prepare(stack)
            ids = [check_id for part in self._parts for check_id in part.ids()]
            check_only(() if self._inputs.options.picks else self._inputs.options.only, ids)
            self._shard = shard_of(self._inputs.plan, self._inputs.options, ids)
            self._checkout = await _git.read_checkout(self._inputs.plan.root)
            if not all(part.idle for part in self._parts):
                await self._run_parts(await self._open(stack))

    async def _run_parts(self, venue: Venue) -> None:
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

    async def _open(self, stack: AsyncExitStack) -> Venue:
        """Reaches the app. If that fails, the parts are told, and what does not need it still runs."""
        from probant_core._claims.groundwork import Groundwork
        from probant_core._claims.venue import Venue
        from probant_core._target.follow import following
        from probant_core._target.http import Client
        from probant_core._target.target import TargetSpec, open_target

        inputs, plan = self._inputs, self._inputs.plan
        insecure = any(each.ignore_https_errors for each in (plan.browser, *(c.browser for c in inputs.selected)))
        client = await stack.enter_async_context(Client(inputs.address, inputs.headers, insecure=insecure))
        spec = TargetSpec(
            address=inputs.address,
            cwd=plan.root,
            log_path=self._spool.reserve(None, "app.log", "log")[0],
            start=inputs.start,
            start_timeout=plan.start_timeout,
            reuse_server=plan.reuse_server,
            env=inputs.environment,
            wait=inputs.options.wait,
            preview_commit=inputs.options.preview_commit,
            expected_commit=_git.expected_commit(self._checkout, inputs.environment),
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
        groundwork = Groundwork(self._failed_groundwork)
        stack.push_async_callback(groundwork.close)
        return Venue(
            plan=plan,
            options=inputs.options,
            address=inputs.address,
            headers=inputs.headers,
            environment=inputs.environment,
            client=client,
            target=target,
            browser=self._browser,
            groundwork=groundwork,
            spool=self._spool,
            redactor=inputs.redactor,
            tell=self._tell,
            warnings=self._warnings,
            versions=self._versions,
            why_stopped=lambda: self._stopped or CANCELLED,
            album=self.album,
            head_root=self._head_root,
        )

    def _warn_if_missing(self, log: Path) -> None:
        if not log.is_file():
            self._warnings.append(f"The plan's `log:` names {self._inputs.plan.log}, which is not a file.")

    async def _browser(self) -> Chromium:
        """One that could not be had is not tried again for each claim."""
        if self._no_browser:
            raise self._no_browser
        try:
            chromium = await self._launcher().get(headed=self._inputs.options.headed, notify=self._notify)
        except BlockedError as error:
            self._no_browser = error
            raise
        self._versions["chromium"] = chromium.browser.version
        return chromium

    def _notify(self, text: str) -> None:
        self._tell(Notice(self._inputs.redactor.text(text)))

    def manifest(self) -> Manifest:
        """What has been found so far, not yet redacted."""
        inputs, plan = self._inputs, self._inputs.plan
        stopped = self._stopped or CANCELLED
        checks = (*self._failed_groundwork, *(check for part in self._parts for check in part.results(stopped)))
        found = (self._stopped, *(part.blocker for part in self._parts), self._obstacle)
        build = self._target.build if self._target else None
        blocker = next(filter(None, found), None) or run_blocker(
            checks, build, strict=inputs.options.strict, whole=not self._shard
        )
        return Manifest(
            run_id=self._run_id,
            outcome=outcome_of(checks, blocker),
            blocker=blocker,
            started_at=self._started_at,
            duration_ms=round((time.monotonic() - self._began) * 1000),
            project=plan.root.name,
            plan=shown(plan.path, plan.root) if plan.path else None,
            command=command_line(inputs.options),
            target=self._target,
            checkout=self._checkout,
            shard=self._shard,
            waivers=tuple(Waiver(id=name, reason=reason) for name, reason in plan.waivers.items()),
            versions=self._versions,
            warnings=tuple(self._warnings),
            checks=checks,
        )


def _album(inputs: Inputs) -> Album:
    wanted = inputs.selected if inputs.options.compare or inputs.options.save_baseline else ()
    return {
        claim.id: Reel(claim.screen, trail_of(p.step for p in inputs.plan.before_each + claim.steps), mask=claim.mask)
        for claim in wanted
        if claim.steps
    }
