"""A temporary checkout of a commit.

It is a clone that borrows the repository's objects, and not a `git worktree`: nothing is registered in `.git`, so
nothing stale is left there however probant ends, and the base's commands cannot reach the user's refs or stash.
"""

import asyncio
import os
import shutil
import stat
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from probant_core._errors import BlockedError
from probant_core._process import capture, remove_on_death
from probant_core._process.model_keys import environment_without_keys
from probant_core._schema.base import tail

_TIMEOUT = 600.0
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.sparseCheckout=false",
)
_POINTERS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")
_REMEDY = "Fix what git says, or give --against the URL of a deployment of the base."


def without_git_pointers(environment: Mapping[str, str]) -> dict[str, str]:
    """Inside a hook, these would lead any git command back to the user's repository and index."""
    return {name: value for name, value in environment.items() if name not in _POINTERS}


@asynccontextmanager
async def checked_out(repository: Path, commit: str) -> AsyncIterator[Path]:
    """The checkout's folder, which goes with the block or with the process. Raises `BlockedError`."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="probant-base-")).resolve()
    except OSError as error:
        raise _failed(f"No temporary folder could be made: {error.strerror}.", "Set TMPDIR to one with room.") from None
    unregister = remove_on_death(folder)
    try:
        await _fill(folder, repository, commit)
        yield folder
    finally:
        removing = asyncio.ensure_future(asyncio.to_thread(_remove, folder))
        try:
            await asyncio.shield(removing)
        finally:
            await removing
            if not folder.exists():
                unregister()


async def _fill(folder: Path, repository: Path, commit: str) -> None:
    clone = ("clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin")
    await _git(repository, *clone, ".", str(folder))
    await _git(folder, "config", "--remove-section", "remote.origin")
    await _git(folder, "update-ref", "--no-deref", "HEAD", commit)
    # The files come through the user's repository, which knows its filters and where a partial clone's blobs are.
    read = ("read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
    await _git(repository, f"--work-tree={folder}", *read, index=folder / ".git" / "index")
    if (folder / ".gitmodules").is_file():
        for entry in (await _git(repository, "ls-tree", "-r", "-z", commit)).split("\0"):
            facts, _, path = entry.partition("\t")
            if facts.startswith("160000 ") and (repository / path / ".git").exists():
                await _fill(folder / path, repository / path, facts.split()[2])


async def _git(cwd: Path, *arguments: str, index: Path | None = None) -> str:
    environment = without_git_pointers(environment_without_keys()) | {"GIT_TERMINAL_PROMPT": "0"}
    environment |= {"GIT_INDEX_FILE": str(index)} if index else {}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        done = await capture(["git", *settings, *arguments], cwd=cwd, env=environment, timeout=_TIMEOUT)
    except OSError as error:
        raise _failed(f"The base could not be checked out: {str(error) or 'git took too long'}.", _REMEDY) from None
    if done.returncode != 0:
        raise _failed("The base could not be checked out.", _REMEDY, done.stderr.decode("utf-8", "replace"))
    return os.fsdecode(done.stdout)


def _failed(reason: str, remedy: str, log: str = "") -> BlockedError:
    return BlockedError("no_checkout", reason, remedy, log=tail(log.strip(), 2000))


def _remove(folder: Path) -> None:
    """Some tools leave folders, or on Windows files, read-only. A link, as to the head's packages, is not followed."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            with suppress(OSError):
                if path.resolve() == path and (path.is_dir() or os.name == "nt"):
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
