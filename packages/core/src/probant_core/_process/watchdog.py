"""Registers the processes and files that the watchdog (`watchdog_main.py`) cleans up if probant is killed."""

import json
import os
import shutil
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from probant_core._process.system import start_detached
from probant_core._process.tree import Tree


class _Watchdog:
    """Our end of the watchdog's pipe. The watchdog is started on first use, and again if it was killed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pipe: int | None = None
        self._cleanups: dict[str, dict[str, object]] = {}

    def register(self, key: str, cleanup: dict[str, object]) -> None:
        with self._lock:
            self._cleanups[key] = cleanup
            if not self._send([key, cleanup]):
                self._start()

    def unregister(self, key: str) -> None:
        with self._lock:
            if self._cleanups.pop(key, None):
                self._send([key, None])

    def _start(self) -> None:
        # The watchdog is a second line of defence: a run goes ahead where none can be started.
        with suppress(OSError):
            self._pipe = start_detached("watchdog_main.py")
        self._send([str(Path(__file__).parents[2]), *map(str, sys.path)])
        for entry in self._cleanups.items():
            self._send(entry)

    def _send(self, message: object) -> bool:
        if self._pipe is None:
            return False
        line = json.dumps(message).encode() + b"\n"
        try:
            while line:
                line = line[os.write(self._pipe, line) :]
        except OSError:
            os.close(self._pipe)
            self._pipe = None
        return not line


_watchdog = _Watchdog()


def end_on_death(tree: Tree) -> None:
    """Has the tree terminated if we die. Call it again when its `pid` or `exited` changes."""
    _watchdog.register(tree.marker, {"pid": tree.pid, "exited": tree.exited})


def forget(tree: Tree) -> None:
    """Undoes `end_on_death`."""
    _watchdog.unregister(tree.marker)


def remove_on_death(path: Path) -> Callable[[], None]:
    """Has a file or folder removed when this process ends, however it ends. Call the result to cancel that."""
    key = uuid.uuid4().hex
    _watchdog.register(key, {"path": str(path.absolute())})
    return lambda: _watchdog.unregister(key)


@contextmanager
def removed_afterwards(folder: Path) -> Iterator[Path]:
    """Removes a folder when the block ends, or when this process does if that comes first."""
    cancel = remove_on_death(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():  # On Windows, a file that is still open has to wait for our end.
            cancel()
