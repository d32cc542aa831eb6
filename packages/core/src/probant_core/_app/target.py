"""The app under test: starting or reaching it, and asking later whether it is still there."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from probant_core._app.address import Address
from probant_core._app.build import ReportedCommit, as_commit, judge_build, same_commit
from probant_core._app.config import AppConfig
from probant_core._app.http import Client
from probant_core._app.logs import AppLog
from probant_core._app.preflight import PreflightResult, poll_interval, preflight
from probant_core._app.process import AppProcess, is_answering, run_app
from probant_core._errors import BlockedError
from probant_core._schema.manifest import Build, TargetInfo

_PREFLIGHT_TIMEOUT = 30.0
_PROBE_TIMEOUT = 10.0
_HANG_RECHECKED_AFTER = 2.0
_EXIT_LAG = 0.5
"""How long after its port has closed a dying app may take to exit."""


class Target:
    """An app that has answered. Its log is empty unless probant started it or follows its log file."""

    def __init__(
        self,
        config: AppConfig,
        client: Client,
        log: AppLog,
        first: PreflightResult,
        expected_commit: str | None,
        process: AppProcess | None = None,
    ) -> None:
        self.log = log
        self.warnings: list[str] = []
        self._address = config.address
        self._client = client
        self._process = process
        self._expected_commit = expected_commit
        self._hang: BlockedError | None = None
        self._hang_checked_at = float("-inf")
        self._reported = first.reported
        flag = as_commit(config.preview_commit or "")
        reported = first.reported or (ReportedCommit(flag, "flag") if flag else None)
        self._build = judge_build(reported, expected_commit) if reported or not process else None

    @property
    def info(self) -> TargetInfo | None:
        """What the manifest says of it. None only where there is no address."""
        if (address := self._address) is None:
            return None
        url = f"{address.base}?{address.query}" if address.query else address.base
        return TargetInfo(url=url, started=self._process is not None, build=self._build)

    def exit_error(self) -> BlockedError | None:
        """How the app that probant started has exited, if it has."""
        return self._process.death() if self._process else None

    async def wait_for_exit(self) -> BlockedError:
        """Waits until it does, which may be for ever."""
        return await (self._process.died() if self._process else asyncio.Future[BlockedError]())

    async def probe(self) -> BlockedError | None:
        """Repeats the preflight: what, if anything, keeps the app from answering now."""
        if self._address is None or self.exit_error():
            return self.exit_error()
        began = time.monotonic()
        error = await self._probe(self._address)
        self._hang = error if time.monotonic() - began > _PROBE_TIMEOUT * 0.9 else None
        return error

    async def hang_error(self) -> BlockedError | None:
        """The error of an app that left the last probe unanswered, and still does. Each check would time out on it."""
        if self._hang and time.monotonic() - self._hang_checked_at > _HANG_RECHECKED_AFTER:
            await self.probe()
            self._hang_checked_at = time.monotonic()
        return self._hang

    async def recheck_commit(self) -> None:
        """Asks for the app's commit again. If that has changed, the checks saw two builds, and `info` says so."""
        before, expected = self._reported, self._expected_commit
        if before is None or self._address is None or self.exit_error() or self._hang:
            return
        after = (await preflight(self._client, self._address, _PROBE_TIMEOUT)).reported
        if after and not same_commit(before.commit, after.commit):
            odd = before if judge_build(after, expected).status == "confirmed" else after
            self._build = Build(status="mismatched", commit=odd.commit, source=odd.source, expected=expected)
            self.warnings.append(
                f"The target changed from commit {before.commit[:7]} to {after.commit[:7]} during the run."
            )
            self._reported = None

    async def _probe(self, address: Address) -> BlockedError | None:
        error = (await preflight(self._client, address, _PROBE_TIMEOUT)).blocker
        if error is None or self._process is None:
            return error
        with suppress(TimeoutError):
            return await asyncio.wait_for(self.wait_for_exit(), _EXIT_LAG if error.cause == "unreachable" else 0)
        remedy = "It answered when the run began: see what the end of its log shows."
        return self.exit_error() or self._process.error_with_log(error.cause, error.reason, remedy)


@asynccontextmanager
async def open_target(
    config: AppConfig, client: Client, log_file: Path, expected_commit: str | None, notify: Callable[[str], None]
) -> AsyncIterator[Target]:
    """Starts the app if it is ours to start, and gives it once it answers. `log_file` is whole on leaving.

    Raises BlockedError with the cause `address_in_use`, `start_failed`, `start_timeout`, `no_shell`,
    `unreachable`, `unavailable`, `access_wall` or `not_deployed`.
    """
    address, log = config.address, AppLog()
    if address is None:
        yield Target(config, client, log, PreflightResult(), expected_commit)
    elif config.start and not await is_answering(address, client):
        notify(f"Starting the app at {address.base}")
        log.open(log_file)
        with closing(log):
            async with run_app(config.start, address, client, log, cwd=config.root, env=config.environment) as process:
                first = await process.ready(max(config.start_timeout, config.wait))
                yield Target(config, client, log, first, expected_commit, process)
    elif config.start and not config.reuse_server:
        raise BlockedError(
            "address_in_use",
            f"Something already answers at {address.origin}, and it may be an older build.",
            "Stop it, use ${PROBANT_PORT} in `base_url` and `start`, or set `reuse_server: true` to check it as it is.",
        )
    else:
        yield await _reach(config, address, client, expected_commit, notify)


async def _reach(
    config: AppConfig, address: Address, client: Client, expected_commit: str | None, notify: Callable[[str], None]
) -> Target:
    """Reaches an app that someone else runs."""
    if config.wait:
        result = await _wait_for(address, expected_commit, client, config.wait, notify)
    else:
        result = await preflight(client, address, _PREFLIGHT_TIMEOUT)
    if result.blocker:
        raise result.blocker
    target = Target(config, client, AppLog(), result, expected_commit)
    if config.start:
        target.warnings.append(f"The server already at {address.origin} was reused, so it may be an older build.")
    elif config.wait and result.reported is None:
        target.warnings.append(
            "The preview reports no commit, so this may be the previous build. "
            'Have it send an x-commit-sha header or a <meta name="commit-sha"> tag.'
        )
    return target


async def _wait_for(
    address: Address, expected: str | None, client: Client, seconds: float, notify: Callable[[str], None]
) -> PreflightResult:
    """Tries until the preview answers and reports no other commit than the expected one, or time is up."""
    began, last_status = time.monotonic(), ""
    while True:
        left = began + seconds - time.monotonic()
        result = await preflight(client, address, min(max(left, 2), _PREFLIGHT_TIMEOUT))
        blocker, build = result.blocker, judge_build(result.reported, expected)
        if blocker is None and build.status != "mismatched":
            return result
        if (waited := time.monotonic() - began) >= seconds:
            return PreflightResult(_after_waiting(blocker, seconds)) if blocker else result
        status = blocker.reason if blocker else f"It runs commit {build.commit!s:.7}, not {expected!s:.7}."
        if status != last_status:
            notify(f"Waiting up to {seconds:g} s for the preview. {status}")
            last_status = status
        await asyncio.sleep(min(poll_interval(waited, longest=5), seconds - waited))


def _after_waiting(blocker: BlockedError, seconds: float) -> BlockedError:
    remedy = "Check the URL and the deployment's own log, or give --wait more time."
    reason = f"After a wait of {seconds:g} s, {blocker.reason}"
    return BlockedError(blocker.cause, reason, blocker.remedy if blocker.cause == "access_wall" else remedy)
