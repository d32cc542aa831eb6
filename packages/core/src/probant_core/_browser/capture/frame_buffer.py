"""Keeps a claim's video frames, still encoded, until it is known whether they are wanted."""

import base64
import time
from bisect import bisect_right

_MAX_FRAMES = 240
_MAX_BYTES = 12_000_000


class FrameBuffer:
    """A bounded list of JPEG frames. When it is full, it thins out the older half."""

    def __init__(self) -> None:
        self._frames: list[tuple[float, str]] = []
        self._size = 0

    def add(self, encoded: str) -> None:
        """Adds a frame in base64, with the current time."""
        self._frames.append((time.monotonic(), encoded))
        self._size += len(encoded)
        while len(self._frames) > 3 and (len(self._frames) > _MAX_FRAMES or self._size > _MAX_BYTES):
            del self._frames[1 : len(self._frames) // 2 + 1 : 2]
            self._size = sum(len(frame) for _, frame in self._frames)

    def at(self, moment: float) -> bytes | None:
        """The last frame at or before a monotonic time."""
        index = bisect_right(self._frames, moment, key=lambda frame: frame[0])
        return base64.b64decode(self._frames[index - 1][1]) if index else None

    def first(self) -> bytes | None:
        """The earliest frame."""
        return base64.b64decode(self._frames[0][1]) if self._frames else None

    def frames(self) -> list[tuple[float, bytes]]:
        """Every frame, with its time in seconds from the first."""
        return [(at - self._frames[0][0], base64.b64decode(frame)) for at, frame in self._frames]
