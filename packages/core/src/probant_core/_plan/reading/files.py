"""Where files come from. All reading passes here, so that a commit can stand in for the disk."""

from pathlib import Path
from typing import Protocol

from probant_core._schema.bounded import read_start


class Files(Protocol):
    """A tree of files."""

    def read(self, path: Path, limit: int) -> bytes:
        """At most `limit` bytes from the start of the file. Raises `OSError`."""

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        """The files that a relative pattern matches, in the same order on every system."""


class Disk:
    """The files as they are now."""

    def read(self, path: Path, limit: int) -> bytes:
        return read_start(path, limit)

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        try:
            return sorted((path for path in folder.glob(pattern) if not path.is_dir()), key=Path.as_posix)
        except (OSError, ValueError, LookupError, AttributeError, NotImplementedError):
            return []  # What pathlib raises for a malformed pattern differs with each Python.


DISK: Files = Disk()
