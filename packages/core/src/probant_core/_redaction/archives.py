"""Limits on reading archives that someone else made, and one error for all the ways that can fail."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

DEEPEST: Final = 4
LARGEST_UNPACKED: Final = 2 << 30
LONGEST_LINE: Final = 32 << 20


class UncleanableError(Exception):
    """The file cannot be searched for secrets, so it must be left out."""


@contextmanager
def unpacking() -> Iterator[None]:
    """Raises UncleanableError for what is wrong with the file, and OSError only for what is wrong with the disk."""
    try:
        yield
    # Between them, zipfile and its decompressors raise about ten unrelated types.
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise UncleanableError(str(error) or "it is damaged") from error
