"""Replies that fit a model: bounded text, and images no larger than it can use."""

import base64
import re
from bisect import bisect_left
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Final

from mcp import types

from probant_core import members

LIMIT: Final = 7900
"""The bytes of text in a reply. Above 8,000, some clients hand the model a file instead."""
LONGEST_SIDE: Final = 1568
"""Models scale a larger image down, so more would only cost time."""

_MOST_IMAGE_BYTES: Final = 700_000
_QUOTED: Final = re.compile(r"(?:^ .*\n)+", re.MULTILINE)

Part = str | types.ImageContent


def size(text: str) -> int:
    """In UTF-8 bytes."""
    return len(text.encode(errors="replace"))


def result(parts: Sequence[Part]) -> types.CallToolResult:
    """Its texts share the limit."""
    content: list[types.ContentBlock] = []
    room = LIMIT
    for part in parts:
        if isinstance(part, str):
            text = _cut(members.plain(part), room)
            room -= size(text)
            content += [types.TextContent(text=text)] if text else []
        else:
            content.append(part)
    return types.CallToolResult(content=content)


def error(text: str) -> types.CallToolResult:
    """A tool error."""
    return types.CallToolResult(content=result([text]).content, is_error=True)


def _cut(text: str, room: int) -> str:
    """Loses the middle, since the last line often sums up."""
    if size(text) <= room:
        return text
    if room < 200:
        return ""
    data, tail = text.encode(), room // 8
    start, end = data[: room - tail - 50].decode(errors="ignore"), data[-tail:].decode(errors="ignore")
    start, end = start.rpartition("\n")[0] or start, end.partition("\n")[2] or end
    return f"{start}\n[{size(text) - size(start) - size(end):,} bytes left out]\n{end}"


def fit(answers: Sequence[str], room: int) -> str:
    """A trial's answers within `room` bytes. Each keeps its start, which has the id of an assertion.

    Only text from the page is indented, and the longest stretches of that give way first.
    """
    whole = members.plain("\n".join(answers))

    def within(share: int) -> str:
        return _QUOTED.sub(lambda quoted: _start_of(quoted[0], share), whole)

    if size(whole) <= room:
        return whole
    if fitting := bisect_left(range(room), True, key=lambda share: size(within(share)) > room):
        return within(fitting - 1)
    share = room // len(answers) - 1
    starts = (members.plain(answer).partition("\n")[0].encode()[:share] for answer in answers)
    return "\n".join(start.decode(errors="ignore") for start in starts)


def _start_of(quoted: str, share: int) -> str:
    start = quoted.encode()[:share].decode(errors="ignore")
    lost = quoted.count("\n") - start.count("\n")
    shortened = f"{start.rstrip()}…\n".lstrip("…\n") + f" [{lost} lines cut to fit the reply]\n"
    return min(quoted, shortened, key=size)


def image(file: Path) -> types.ImageContent | None:
    """As PNG or JPEG, which every client takes. None if the file is missing or is no picture."""
    from PIL import Image

    try:
        with Image.open(file, formats=("PNG", "JPEG", "WEBP")) as picture:
            kind = str(picture.format)
            if kind != "WEBP" and max(picture.size) <= LONGEST_SIDE and file.stat().st_size <= _MOST_IMAGE_BYTES:
                picture.load()
                data = file.read_bytes()
            else:
                smaller, buffer = picture.convert("RGB"), BytesIO()
                smaller.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
                smaller.save(buffer, "JPEG", quality=80)
                kind, data = "JPEG", buffer.getvalue()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return types.ImageContent(data=base64.b64encode(data).decode(), mime_type=f"image/{kind.lower()}")
