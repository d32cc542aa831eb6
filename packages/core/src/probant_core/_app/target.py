"""The app under test, for the length of a run."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from probant_core._app.address import Address
from probant_core._app.build import ReportedCommit, as_commit, judge_build, same_commit
from probant_core._app.http import Client
from probant_core._app.logs import AppLog
from probant_core._app.preflight import PreflightResult, poll_interval, preflight
from probant_core._app.process import AppProcess, is_answering, run_app
from probant_core._errors import BlockedError, UsageError
from probant_core._schema.manifest import Build, TargetInfo

_PREFLIGHT_TIMEOUT = 30.0
_PROBE_TIMEOUT = 10.0
_NEWS_LASTS = 2.0
_EXIT_LAG = 0.5
"""How long after its port has closed a dying app may take to exit."""


@dataclass(frozen=True, kw_only=True)
class TargetSpec:
    """Where the app is, and how to start it. With no address there is no app, as for a plan of commands."""

    address: Address | None
    cwd: Path
    log_path: Path
    start: str | None = None
    start_timeout: float = 30.0
    reuse_server: bool = False
    env: Mapping[str, str] | None = field(default=None, repr=False)
    """The start command's whole environment; by default, ours."""
    wait: float | None = None
    preview_commit: str | None = None
    expected_commit: str | None = None

    def __post_init__(self) -> None:
        if self.start and self.address is None:
            raise UsageError("The plan has `start:` but no URL to wait for. Add `base_url`, or pass --url.")
        if self.preview_commit and not as_commit(self.preview_commit):
            raise UsageError(
                f'--preview-commit "{self.preview_commit}" is not a commit id. Give seven or more of its hex digits.'
            )


class Target:
    """An app that has answered. Its log is empty unless probant started it."""

    def __init__(
        self, spec: TargetSpec, client: Client, log: AppLog, first: PreflightResult, app: AppProcess | None = None
    ) -> None:
        self.log = log
        self.warnings: list[str] = []
        self._spec = spec
        self._client = client
        self._app = app
        self._silence: BlockedError | None = None
        self._confirmed_at = float("-inf")
        self._reported = first.reported
        flag = as_commit(spec.preview_commit or "")
        reported = first.reported or (ReportedCommit(flag, "flag") if flag else None)
        self._build = judge_build(reported, spec.expected_commit) if reported or not app else None

    @property
    def info(self) -> TargetInfo | None:
        """For the manifest. None only where there is no address."""
        if (address := self._spec.address) is None:
            return None
        url = f"{address.base}?{address.query}" if address.query else address.base
        return TargetInfo(url=url, started=self._app is not None, build=self._build)

    def death(self) -> BlockedError | None:
        """How the app that probant started has died, if it has."""
        return self._app.death() if self._app else None

    async def died(self) -> BlockedError:
        """Waits for that death, which may be for ever."""
        return await (self._app.died() if self._app else asyncio.Future[BlockedError]())

    async def probe(self) -> BlockedError | None:
        """Repeats the preflight: what, if anything, keeps the app from answering now."""
        if self._spec.address is None or self.death():
            return self.death()
        began = time.monotonic()
        blocker = await self._blocker(self._spec.address)
        self._silence = blocker if time.monotonic() - began > _PROBE_TIMEOUT * 0.9 else None
        return blocker

    async def hang(self) -> BlockedError | None:
        """Whether an app that met the last probe with silence still does. Each check would wait out its time-outs."""
        if self._silence and time.monotonic() - self._confirmed_at > _NEWS_LASTS:
            await self.probe()
            self._confirmed_at = time.monotonic()
        return self._silence

    async def _blocker(self, address: Address) -> BlockedError | None:
        blocker = (await preflight(self._client, address, _PROBE_TIMEOUT)).blocker
        if blocker is None or self._app is None:
            return blocker
        with suppress(TimeoutError):
            return await asyncio.wait_for(self.died(), _EXIT_LAG if blocker.cause == "unreachable" else 0)
        remedy = "It answered when the run began: see what the end of its log shows."
        return self.death() or self._app.error_with_log(blocker.cause, blocker.reason, remedy)

    async def finish(self) -> TargetInfo | None:
        """The final `info`. If the target now reports another commit, the checks saw two builds: a mismatch."""
        before, address, expected = self._reported, self._spec.address, self._spec.expected_commit
        if before and address and not (self.death() or self._silence):
            after = (await preflight(self._client, address, _PROBE_TIMEOUT)).reported
            if after and not same_commit(before.commit, after.commit):
                odd = before if judge_build(after, expected).status == "confirmed" else after
                self._build = Build(status="mismatched", commit=odd.commit, source=odd.source, expected=expected)
                self.warnings.append(
                    f"The target changed from commit {before.commit[:7]} to {after.commit[:7]} during the run."
                )
                self._reported = None
        return self.info


@asynccontextmanager
async def open_target(spec: TargetSpec, client: Client, *, notify: Callable[[str], None]) -> AsyncIterator[Target]:
    """Starts the app if it is ours to start, and gives it once it answers. `spec.log_path` is whole on leaving.

    Raises BlockedError with the cause `address_in_use`, `start_failed`, `start_timeout`, `no_shell`,
    `unreachable`, `unavailable`, `access_wall` or `not_deployed`.
    """
    address, log = spec.address, AppLog()
    if address is None:
        yield Target(spec, client, log, PreflightResult())
    elif spec.start and not await is_answering(address, client):
        notify(f"Starting the app at {address.base}")
        env = os.environ if spec.env is None else spec.env
        log.open(spec.log_path)
        with closing(log):
            async with run_app(spec.start, address, client, log, cwd=spec.cwd, env=env) as app:
                yield Target(spec, client, log, await app.ready(max(spec.start_timeout, spec.wait or 0)), app)
    elif spec.start and not spec.reuse_server:
        raise BlockedError(
            "address_in_use",
            f"Something already answers at {address.origin}, and it may be an older build.",
            "Stop it, use ${PROBANT_PORT} in `base_url` and `start`, or set `reuse_server: true` to check it as it is.",
        )
    else:
        yield await _reach(spec, address, client, notify)


async def _reach(spec: TargetSpec, address: Address, client: Client, notify: Callable[[str], None]) -> Target:
    """An app that someone else runs."""
    if spec.wait:
        result = await _wait_for(address, spec.expected_commit, client, spec.wait, notify)
    else:
        result = await preflight(client, address, _PREFLIGHT_TIMEOUT)
    if result.blocker:
        raise result.blocker
    target = Target(spec, client, AppLog(), result)
    if spec.start:
        target.warnings.append(f"The server already at {address.origin} was reused, so it may be an older build.")
    elif spec.wait and result.reported is None:
        target.warnings.append(
            "The preview reports no commit, so this may be the previous build. "
            'Have it send an x-commit-sha header or a <meta name="commit-sha"> tag.'
        )
    return target


async def _wait_for(
    address: Address, expected: str | None, client: Client, seconds: float, notify: Callable[[str], None]
) -> PreflightResult:
    """Tries until the preview answers and reports no other commit than the expected one, or time is up."""
    began, told = time.monotonic(), ""
    while True:
        left = began + seconds - time.monotonic()
        result = await preflight(client, address, min(max(left, 2), _PREFLIGHT_TIMEOUT))
        blocker, build = result.blocker, judge_build(result.reported, expected)
        if blocker is None and build.status != "mismatched":
            return result
        if (waited := time.monotonic() - began) >= seconds:
            return PreflightResult(_after_waiting(blocker, seconds)) if blocker else result
        news = blocker.reason if blocker else f"It runs commit {build.commit!s:.7}, not {expected!s:.7}."
        if news != told:
            notify(f"Waiting up to {seconds:g} s for the preview. {news}")
            told = news
        await asyncio.sleep(min(poll_interval(waited, longest=5), seconds - waited))


def _after_waiting(blocker: BlockedError, seconds: float) -> BlockedError:
    remedy = "Check the URL and the deployment's own log, or give --wait more time."
    reason = f"After a wait of {seconds:g} s, {blocker.reason}"
    return BlockedError(blocker.cause, reason, blocker.remedy if blocker.cause == "access_wall" else remedy)
