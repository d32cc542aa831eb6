"""What is said when something unforeseen goes wrong in probant itself."""

import errno
import traceback

from probant_core._errors import BlockedError


def as_blocked(error: BaseException) -> BlockedError:
    """Whatever it was, it says nothing about the app."""
    error = _first(error)
    if isinstance(error, BlockedError):
        return error
    return BlockedError(
        "internal_error",
        f"probant itself failed, with {type(error).__name__}.",
        "Run it again, and report this log to probant's maintainers if it recurs.",
        log="".join(traceback.format_exception(error))[-3000:],
    )


def lack_of_room(error: BaseException) -> OSError | None:
    """The error, if it says that a disk takes no more."""
    error = _first(error)
    full = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
    return error if isinstance(error, OSError) and error.errno in full else None


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
