"""The guessed app, and the helpers with which each framework's guesser reads a project."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

HOST = "127.0.0.1"
PORT = "${PROBANT_PORT}"

_MAX_TEXT = 1 << 20
_NOT_THE_APP = frozenset(
    {"__pycache__", "build", "dist", "docs", "e2e", "example", "examples", "fixtures", "migrations", "node_modules"}
    | {"out", "scripts", "target", "test", "tests", "tmp", "vendor"}
)


@dataclass(frozen=True)
class App:
    """An app, and the command that serves it on `HOST` and `PORT`."""

    framework: str
    start: str
    prepare: str | None = None
    """The command that gives a fresh checkout the app's packages."""
    start_timeout: int | None = None
    api_only: bool = False
    """Whether it has no known home page, but serves /openapi.json."""


def read_text(path: Path) -> str:
    """The start of a file, or nothing if it cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(_MAX_TEXT)
    return ""


def has_file(folder: Path, *names: str) -> bool:
    """Whether any of these files is there. A folder that cannot be read has none."""
    return any(os.path.isfile(folder / name) for name in names)  # noqa: PTH113 - Path.is_file() can raise.


def shell_path(path: Path, start: Path) -> str:
    """The relative path from `start` to `path`, quoted for a shell."""
    relative = Path(os.path.relpath(path, start)).as_posix()
    return shlex.quote(f"./{relative}" if relative.startswith("-") else relative)


def in_folder(folder: Path, root: Path, command: str) -> str:
    """A command that is run from `root`, and does `command` in `folder`."""
    return command if folder == root else f"cd {shell_path(folder, root)} && {command}"


def subfolders(folder: Path) -> Iterator[Path]:
    """The subfolders that may hold the app's own source."""
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            wanted = not child.name.startswith(".") and child.name.isprintable() and child.name not in _NOT_THE_APP
            if wanted and child.is_dir() and not child.is_symlink() and not has_file(child, "pyvenv.cfg"):
                yield child
