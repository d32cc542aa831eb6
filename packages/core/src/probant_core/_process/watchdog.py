"""Tells the watchdog (`watchdog_main.py`) what to clear away should we die without doing so."""

import json
import os
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from probant_core._process.system import start_detached
from probant_core._process.tree import Tree


class _Watchdog:
    """Our end of the watchdog's pipe. The watchdog is started on first use, and again if it was killed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pipe: int | None = None
        self._duties: dict[str, dict[str, object]] = {}

    def assign(self, key: str, duty: dict[str, object]) -> None:
        with self._lock:
            self._duties[key] = duty
            if not self._send([key, duty]):
                self._start()

    def dismiss(self, key: str) -> None:
        with self._lock:
            if self._duties.pop(key, None):
                self._send([key, None])

    def _start(self) -> None:
        # The watchdog is a second line of defence: a run goes ahead where none can be started.
        with suppress(OSError):
            self._pipe = start_detached("watchdog_main.py")
        self._send([str(Path(__file__).parents[2]), *map(str, sys.path)])
        for entry in self._duties.items():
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
    """Has the tree ended if we die. Call it again when the tree's facts change."""
    _watchdog.assign(tree.marker, {"pid": tree.pid, "exited": tree.exited})


def forget(tree: Tree) -> None:
    _watchdog.dismiss(tree.marker)


def remove_on_death(path: Path) -> Callable[[], None]:
    """Has a file or folder removed when this process ends, however it ends. Call the result to take that back."""
    key = uuid.uuid4().hex
    _watchdog.assign(key, {"path": str(path.absolute())})
    return lambda: _watchdog.dismiss(key)
