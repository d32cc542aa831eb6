"""Reads a file that came from outside, in bounded time and memory."""

import errno
import json
import re
import stat
from pathlib import Path

MAX_JSON_VALUES = 1_000_000

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def read_start(path: Path, limit: int) -> bytes:
    """The first `limit` bytes of a file. Raises `OSError`, also for a pipe or a device, which might never answer."""
    try:
        mode = path.stat().st_mode
    except ValueError:
        raise OSError(errno.EINVAL, "no file can have that name") from None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "it is a folder" if stat.S_ISDIR(mode) else "it is a pipe or a device, not a file")
    with path.open("rb") as file:
        return file.read(limit)


def read_json_text(path: Path, megabytes: int, values: int = MAX_JSON_VALUES) -> str:
    """Text that is safe to parse as JSON. Raises `OSError`, whose `strerror` names any limit that the file is over."""
    content = read_start(path, (megabytes << 20) + 1)
    if len(content) > megabytes << 20:
        raise OSError(errno.EFBIG, f"it is over the limit of {megabytes} MB")
    text = content.decode(json.detect_encoding(content), "replace")  # What `json.loads` does with bytes.
    if _has_more_values(text, values):
        raise OSError(errno.EFBIG, f"it is over the limit of {values:,} values")
    return text


def _has_more_values(text: str, limit: int) -> bool:
    """Whether JSON has more values than the limit. A value of two bytes takes a hundred once it is parsed."""
    # A value follows each comma or opening bracket that is outside a string.
    if sum(map(text.count, ",[{")) <= limit:
        return False
    bare, strings = _STRING.subn("", text, 2 * limit + 1)
    return strings > 2 * limit or sum(map(bare.count, ",[{")) > limit
