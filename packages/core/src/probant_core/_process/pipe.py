"""Streams a child's output to a callback, on the event loop."""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from probant_core._process import system

_CHUNK = 1 << 16


class OutputPipe:
    """Reads a chunk for each turn of the loop, so a flood starves no other task and the pipe holds the writer back."""

    def __init__(self, deliver: Callable[[bytes], None]) -> None:
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._reader, self.writer = system.open_pipe()
        self._open = True
        self._drain: int | None = None
        if sys.platform == "win32":
            self._poll()
        else:
            self._loop.add_reader(self._reader, self._read)

    def flush(self) -> None:
        """Delivers all that has been written so far, without waiting for more."""
        if self._open and (size := system.unread(self._reader)):
            self._deliver(os.read(self._reader, size))

    def drain_after_close(self) -> None:
        """Has another process keep reading once we stop, since a write to a closed pipe kills the writer."""
        if self._open and self._drain is None:
            with suppress(OSError):
                self._drain = system.start_detached("drain_main.py", stdout=self._reader)

    def close(self) -> None:
        if not self._open:
            return
        self._open = False
        if sys.platform != "win32":
            self._loop.remove_reader(self._reader)
        os.close(self._reader)
        if self._drain is not None:
            os.close(self._drain)

    def _read(self) -> None:
        try:
            chunk = os.read(self._reader, _CHUNK)
        except BlockingIOError:
            return
        if chunk:
            self._deliver(chunk)
        else:
            self.close()

    def _poll(self) -> None:
        """Reads on a timer, since Windows cannot wait for an anonymous pipe."""
        if self._open:
            self._loop.call_later(0 if system.unread(self._reader) else 0.01, self._poll)
            self.flush()
