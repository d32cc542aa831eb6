"""The source of a plan's files."""

from pathlib import Path

from probant_core._schema.bounded import read_start


class Files:
    """Reads from the disk. All reading of a plan passes through here, so a subclass can read from a commit instead."""

    def read(self, path: Path, limit: int) -> bytes:
        """At most `limit` bytes from the start of the file. Raises `OSError`."""
        return read_start(path, limit)

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        """The files that a relative pattern matches, in the same order on every system."""
        try:
            return sorted((path for path in folder.glob(pattern) if not path.is_dir()), key=Path.as_posix)
        except (OSError, ValueError, LookupError, AttributeError, NotImplementedError):
            return []  # What pathlib raises for a malformed pattern differs with each Python.


DISK = Files()
