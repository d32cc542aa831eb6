"""Paths as a caller gives them."""

import os
from pathlib import Path

from probant_core._errors import UsageError

AnyPath = str | os.PathLike[str]


def as_path(given: AnyPath, name: str) -> Path:
    """An argument as a path. Raises `UsageError`, with the argument's name, for what cannot be one."""
    try:
        path = Path(given)
    except TypeError:
        raise UsageError(f"{name} should be a str or a Path, not {type(given).__name__}.") from None
    if "\0" in str(path):
        raise UsageError(f"{name} has a NUL character, which no path can have.")
    return path


def as_folder(cwd: AnyPath | None) -> Path:
    """The folder to work in. It is absolute, so what is returned from it outlasts a `chdir`."""
    folder = as_path("." if cwd is None else cwd, "cwd")
    if not os.path.isdir(folder):  # noqa: PTH112 (Path raises for a private folder or an overlong name)
        raise UsageError(f"There is no folder {folder}. Check cwd.")
    return folder.resolve()
