"""What the files of one plan come to together, so that splitting it up is no way around a limit."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

MAX_BYTES = 5 * 1024 * 1024
MAX_BYTES_IN_ALL = 4 * MAX_BYTES
MAX_NODES = 1_000_000
MAX_CHARACTERS = 50_000_000


@dataclass
class SizeBudget:
    """The files that have been read so far."""

    size: int = 0
    nodes: int = 0
    characters: int = 0
    reparsed: int = 0
    """The characters that were parsed again after a slip."""

    @property
    def is_over(self) -> bool:
        return self.size > MAX_BYTES_IN_ALL or self.nodes > MAX_NODES or self.characters > MAX_CHARACTERS


@contextmanager
def collector_paused() -> Iterator[None]:
    """Loading frees nothing, and looking for cycles among its nodes again and again doubles its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
