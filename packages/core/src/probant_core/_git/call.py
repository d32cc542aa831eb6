"""Runs git for an answer that the user has asked for, so that getting none is an error."""

from pathlib import Path
from typing import TYPE_CHECKING

from probant_core._errors import UsageError

if TYPE_CHECKING:
    from probant_core._process import Captured

_TIMEOUT = 60.0


async def attempt(cwd: Path, *arguments: str) -> "Captured":
    """How the command ended. Raises `UsageError` only if git cannot be run."""
    from probant_core._process import capture

    try:
        return await capture(["git", "--no-optional-locks", *arguments], cwd=cwd, timeout=_TIMEOUT)
    except TimeoutError:
        raise UsageError(f"`git {arguments[0]}` took over {_TIMEOUT:g} s. Try it by hand in {cwd}.") from None
    except OSError as error:
        raise UsageError(f"Cannot run git ({error.strerror or error}). Install it, and put it on PATH.") from None


async def ask(cwd: Path, *arguments: str) -> bytes:
    """The command's output. Raises `UsageError`, in git's own words, if it fails."""
    done = await attempt(cwd, *arguments)
    if done.returncode != 0:
        words = done.stderr.decode("utf-8", "replace").strip()[-600:]
        raise UsageError(f"`git {arguments[0]}` failed in {cwd}: {words}")
    return done.stdout
