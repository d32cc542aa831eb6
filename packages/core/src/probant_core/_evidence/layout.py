"""The names of run folders and of the files in them."""

import hashlib
import os
import threading
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Final

MANIFEST: Final = "manifest.json"
SUMS: Final = "SHA256SUMS"
"""The sums of the manifest and the reports, as `sha256sum` writes them. The manifest has those of the evidence."""
PRUNABLE: Final = ".prunable"
"""Marks a run that probant may delete when it is old."""

_TICKS: Final = 0x10000
_lock: Final = threading.Lock()
_last_tick = 0


def new_run_id() -> str:
    """An id such as `20260314-091502-7c1e09af`: the UTC time, the fraction of its second and four random digits."""
    global _last_tick
    with _lock:
        _last_tick = max(_last_tick + 1, time.time_ns() * _TICKS // 10**9)
        seconds, fraction = divmod(_last_tick, _TICKS)
    return f"{datetime.fromtimestamp(seconds, UTC):%Y%m%d-%H%M%S}-{fraction:04x}{os.urandom(2).hex()}"


def sha256_of(file: Path) -> str:
    with file.open("rb") as reader:
        return hashlib.file_digest(reader, "sha256").hexdigest()
