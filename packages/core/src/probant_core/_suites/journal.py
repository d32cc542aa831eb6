"""Runs a test runner whose plugin writes what happens to a file, one JSON object a line."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from probant_core._process import Child, start

Entry = dict[str, Any]

_POLL = 0.05
_KILLED = -9
_WIND_DOWN = 8.0
"""How long an interrupted runner may take to close its browsers and finish its evidence."""


async def follow(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    log: Path,
    journal: Path,
    read: Callable[[Entry], None],
) -> int:
    """Gives `read` each entry as it is written, and returns the exit code. Raises OSError if it cannot start.

    When cancelled, it sends one SIGINT, reads on while the runner winds down, and then stops what is left.
    If the runner or its browser stays suspended, as by SIGSTOP, all of it is killed.
    """
    journal.touch()
    with journal.open("rb") as file:
        child = await start(argv, cwd=cwd, env=env, output=log)
        try:
            return await _read_until_exit(child, file, read)
        except asyncio.CancelledError:
            child.interrupt()
            with suppress(TimeoutError):
                await asyncio.wait_for(_read_until_exit(child, file, read), _WIND_DOWN)
            raise
        finally:
            await child.stop(grace=1)


async def _read_until_exit(child: Child, file: IO[bytes], read: Callable[[Entry], None]) -> int:
    exiting, stuck = asyncio.ensure_future(child.wait()), asyncio.ensure_future(child.wait_until_suspended())
    try:
        while True:
            await asyncio.wait([exiting], timeout=_POLL)
            exited = exiting.done()
            _catch_up(file, read)
            if exited:
                return exiting.result()
            if stuck.done():  # What it says as it goes down is not about the app.
                await child.stop(grace=1)
                return _KILLED
    finally:
        exiting.cancel()
        stuck.cancel()


def _catch_up(file: IO[bytes], read: Callable[[Entry], None]) -> None:
    while (line := file.readline()).endswith(b"\n"):
        try:
            entry = json.loads(line)
        except ValueError:  # A process that was killed as it wrote.
            continue
        read(entry)
    file.seek(-len(line), 1)
