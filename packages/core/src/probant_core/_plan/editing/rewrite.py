"""Replaces a file atomically, one process at a time."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_LOCK_TIMEOUT = 30.0
"""Seconds after which a lock is taken to have been left by a process that was killed."""


def rewrite(path: Path, content: Callable[[], bytes]) -> None:
    """Gives the file, or the one that it links to, what `content` returns while no other writer can get in.

    The new file is its own lock: only one process can create it, and renaming it into place lets the next one in.
    So nothing is left in the user's repository. Raises `OSError`.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{target.name}.lock")
    file = _create(draft)
    try:
        with file:
            if target.exists():
                _copy_permissions(target, draft)
            file.write(content())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _create(draft: Path) -> BinaryIO:
    deadline = time.monotonic() + 2 * _LOCK_TIMEOUT
    while True:
        with suppress(FileExistsError):
            return draft.open("xb")
        with suppress(FileNotFoundError):
            if time.time() - draft.lstat().st_mtime > _LOCK_TIMEOUT or time.monotonic() > deadline:
                raise TimeoutError(f"{draft} is in the way; delete it if no other probant is running")
        time.sleep(0.02)


def _copy_permissions(target: Path, draft: Path) -> None:
    old = target.stat()
    if not old.st_mode & stat.S_IWUSR:
        raise PermissionError("it is read-only")
    if sys.platform != "win32":
        with suppress(OSError):  # Only root may, and only root needs to.
            os.chown(draft, old.st_uid, old.st_gid)
    draft.chmod(stat.S_IMODE(old.st_mode))
