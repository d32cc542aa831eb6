"""Follows the log file of an app that probant did not start, or that logs to a file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from probant_core._app.logs import AppLog
from probant_core._schema.base import CUT

_MOST_AT_ONCE = 4_000_000


@contextmanager
def following(path: Path, log: AppLog, kept_in: Path) -> Iterator[None]:
    """What is added to the file from now on joins the log. The file may appear late, or be rotated."""
    identity, position = _state(path)
    catch_up_before, own = log.catch_up, not log.is_open

    def catch_up() -> None:
        nonlocal identity, position
        catch_up_before()
        now, size = _state(path)
        start = position if now == identity and size >= position else 0
        identity, position = now, size
        if size > start:
            with suppress(OSError), path.open("rb") as file:
                file.seek(max(start, size - _MOST_AT_ONCE))
                log.write(CUT.encode() * (file.tell() > start) + file.read(size - file.tell()))

    if own:
        log.open(kept_in)
    log.catch_up = catch_up
    try:
        yield
    finally:
        catch_up()
        log.catch_up = catch_up_before
        if own:
            log.close()


def _state(path: Path) -> tuple[int, int]:
    with suppress(OSError):
        if path.is_file():
            return path.stat().st_ino, path.stat().st_size
    return 0, 0
