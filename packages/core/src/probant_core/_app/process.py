"""Starts the app, waits until it answers, and notices if it exits."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from probant_core import _process
from probant_core._app.address import Address, endpoints, is_loopback
from probant_core._app.http import Client
from probant_core._app.logs import AppLog
from probant_core._app.preflight import PreflightResult, poll_interval, preflight
from probant_core._errors import BlockedError

_LOG_QUOTED = 2_000
_CONNECT_TIMEOUT = 1.0
_PREFLIGHT_TIMEOUT = 5.0


class AppProcess:
    """A running `start:` command. Exit code 0 means that it left a daemon, unless the app went down with it."""

    def __init__(self, child: _process.Child, address: Address, client: Client, log: AppLog) -> None:
        self._child = child
        self._address = address
        self._client = client
        self._log = log
        self._was_up = False
        self._exited = asyncio.Event()

    async def watch(self) -> None:
        """Waits for the command to exit, and decides whether the app has gone with it."""
        code = await self._child.wait()
        if code == 0 and (not self._was_up or await is_answering(self._address, self._client)):
            self._child.release()
        else:
            self._exited.set()

    async def ready(self, timeout: float) -> PreflightResult:
        """Waits until the app answers. Raises BlockedError if it never does."""
        polling = asyncio.create_task(self._poll(timeout))
        gone = asyncio.create_task(self._exited.wait())
        try:
            await asyncio.wait((polling, gone), return_when=asyncio.FIRST_COMPLETED)
        finally:
            polling.cancel()
            gone.cancel()
            await asyncio.gather(polling, gone, return_exceptions=True)
        if self._exited.is_set():
            reason = f"The start command {self._how_it_ended()} before {self._address.base} answered."
            raise self.error_with_log("start_failed", reason, "Fix what its log shows, or the plan's `start:`.")
        result = polling.result()
        if blocker := result.blocker:
            state = "was still running" if self._child.returncode is None else "had exited with code 0"
            reason = f"The app was not ready after {timeout:g} s, and its start command {state}. {blocker.reason}"
            remedy = (
                "Check that it listens on the host and port of that URL: `start:` must hand ${PROBANT_PORT} to the app "
                "if `base_url` uses it. If it is only slow, raise `start_timeout`."
            )
            raise self.error_with_log("start_timeout", reason, remedy)
        self._was_up = True
        return result

    def death(self) -> BlockedError | None:
        """The error to report if the app has exited during the run."""
        if not self._exited.is_set():
            return None
        reason = f"The app {self._how_it_ended()} during the run."
        return self.error_with_log("app_died", reason, "Fix what the end of its log shows, and run again.")

    async def died(self) -> BlockedError:
        """Waits until the app exits, and returns that error."""
        while (death := self.death()) is None:
            await self._exited.wait()
        return death

    def error_with_log(self, cause: str, reason: str, remedy: str) -> BlockedError:
        """An error that quotes the end of the log."""
        return BlockedError(cause, reason, remedy, log=self._log.since(0, _LOG_QUOTED).rstrip())

    async def _poll(self, timeout: float) -> PreflightResult:
        """Repeats the preflight until it passes or time is up. A slow first page may take all the time left."""
        began = time.monotonic()
        while True:
            result = await preflight(self._client, self._address, max(began + timeout - time.monotonic(), 1))
            waited = time.monotonic() - began
            if result.blocker is None or waited >= timeout:
                return result
            await asyncio.sleep(poll_interval(waited, longest=0.25))

    def _how_it_ended(self) -> str:
        code = self._child.returncode or 0
        with suppress(ValueError):
            return f"was ended by {signal.Signals(-code).name}"
        return f"exited with code {code}"


@asynccontextmanager
async def run_app(
    command: str, address: Address, client: Client, log: AppLog, *, cwd: Path, env: Mapping[str, str]
) -> AsyncIterator[AppProcess]:
    """Starts the command, and on leaving stops it with all its children unless it has left a daemon."""
    try:
        # Python buffers what it prints to a pipe, and a failure quotes the lines printed at that moment.
        child = await _process.start(command, cwd=cwd, env={"PYTHONUNBUFFERED": "1", **env}, output=log.write)
    except (OSError, ValueError) as error:
        reason = f"The start command could not be run: {error}."
        raise BlockedError("start_failed", reason, "Check the plan's `start:` and the project's folder.") from error
    log.catch_up = child.flush
    app = AppProcess(child, address, client, log)
    watching = asyncio.create_task(app.watch())
    try:
        yield app
    finally:
        watching.cancel()
        await child.stop()


async def is_answering(address: Address, client: Client) -> bool:
    """Whether a server answers. On this machine any listener counts; elsewhere a proxy may listen for the app."""
    if is_loopback(address.host):
        return any(await asyncio.gather(*(_accepts(host, address.port) for host in endpoints(address.host))))
    return (await preflight(client, address, _PREFLIGHT_TIMEOUT)).blocker is None


async def _accepts(host: str, port: int) -> bool:
    try:
        async with asyncio.timeout(_CONNECT_TIMEOUT):
            transport, _ = await asyncio.get_running_loop().create_connection(asyncio.Protocol, host, port)
    except OSError:
        return False
    transport.close()
    return True
