"""Turns an unforeseen exception in probant itself into something that a report can show."""

import errno
import traceback

from probant_core._errors import BlockedError
from probant_core._schema.manifest import Blocker
from probant_core._verdict.outcome import as_blocker

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def blocker_for(error: BaseException) -> Blocker:
    """The blocker for any exception. Whatever it was, it says nothing about the app."""
    error = _first(error)
    if isinstance(error, BlockedError):
        return as_blocker(error)
    return Blocker(
        cause="internal_error",
        reason=f"probant itself failed, with {type(error).__name__}.",
        remedy="Run it again, and report this log to probant's maintainers if it recurs.",
        log="".join(traceback.format_exception(error))[-3000:],
    )


def disk_full_error(error: BaseException) -> OSError | None:
    """The error, if it says that a disk takes no more."""
    error = _first(error)
    return error if isinstance(error, OSError) and error.errno in _DISK_FULL else None


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
