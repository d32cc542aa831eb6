"""A temporary checkout of the base commit."""

import asyncio
import os
import shutil
import stat
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from probant_core._errors import BlockedError
from probant_core._git import GitError
from probant_core._git.clone import clone_commit
from probant_core._process import removed_afterwards
from probant_core._schema.base import tail
from probant_core._tasks import run_to_end


@asynccontextmanager
async def checked_out(repository: Path, commit: str) -> AsyncIterator[Path]:
    """The checkout's folder, which goes with the block or with the process. Raises `BlockedError`."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="probant-base-")).resolve()
    except OSError as error:
        reason = f"No temporary folder could be made: {error.strerror}."
        raise BlockedError("no_checkout", reason, "Set TMPDIR to one with room.") from None
    with removed_afterwards(folder):
        try:
            await _clone(repository, commit, folder)
            yield folder
        finally:  # A checkout with its packages is too large to remove on the event loop.
            await run_to_end(asyncio.to_thread(_remove, folder))


async def _clone(repository: Path, commit: str, folder: Path) -> None:
    try:
        await clone_commit(repository, commit, folder)
    except GitError as error:
        remedy = "Fix what git says, or give --against the URL of a deployment of the base."
        log = tail((error.stderr or str(error)).strip(), 2000)
        raise BlockedError("no_checkout", "The base could not be checked out.", remedy, log=log) from None


def _remove(folder: Path) -> None:
    """Some tools leave folders, or on Windows files, read-only. A link, as to the head's packages, is not followed."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            with suppress(OSError):
                if path.resolve() == path and (path.is_dir() or os.name == "nt"):
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
