"""Finds many byte strings in a text at once, whole or broken off at a cut."""

import re
from collections.abc import Iterator
from itertools import compress, count
from typing import Final

from probant_core._redaction.escapes import Span
from probant_core._schema.base import CUT

MIN_LENGTH: Final = 4
"""Fewer characters than this turn up by chance in any text."""

_CUT: Final = CUT.encode()
_THREE_DOTS: Final = re.compile(rb"\.\.\.(?<!\.{4})(?=[^.\r\n])")
"""How pytest marks text that it leaves out. It has as many bytes as our own mark."""

# A needle of _LONG bytes covers one whole sample wherever it lies, so one pass over the samples
# tells where any number of long needles may be.
_SAMPLE: Final = 6
_STRIDE: Final = 7
_LONG: Final = _SAMPLE + _STRIDE - 1
_SAMPLES: Final = re.compile(rb"(.{%d}).?" % _SAMPLE, re.DOTALL)
_FEW: Final = 64

# What a cut leaves of a character, of another's mark, or of an escape and one around it, on either side of the mark.
_ESCAPE_START: Final = re.compile(
    rb"(?:%\w?|\\+\w{0,9}|&#?\w{0,8}|[\xc2-\xf4][\x80-\xbf]{0,2}|\xef\xbf\xbd|[\s.]){1,3}"
)
_ESCAPE_END: Final = re.compile(
    rb"(?:[ux]?[0-9a-fA-F]{1,4}|#?\w{0,8};|[\\nrt\s.]|\xef\xbf\xbd)?(?:#\w{1,8};|\.)?[\x80-\xbf]{0,3}"
)
_ESCAPE_LENGTH: Final = 12


class MultiSearch:
    """A growing set of byte strings, the needles, to look for."""

    def __init__(self) -> None:
        self._all: set[bytes] = set()
        self._short: list[bytes] = []
        self._by_sample: dict[bytes, list[tuple[bytes, int]]] = {}
        self._places: dict[bytes, list[tuple[bytes, int]]] = {}
        self.longest = 0

    def __bool__(self) -> bool:
        return bool(self._all)

    def add(self, needle: bytes) -> None:
        if len(needle) < MIN_LENGTH or needle in self._all:
            return
        self._all.add(needle)
        self._places.clear()
        self.longest = max(self.longest, len(needle))
        if len(needle) < _LONG:
            self._short.append(needle)
            return
        # From the end, since tokens of one app tend to start alike.
        for start in range(len(needle) - _LONG, len(needle) - _SAMPLE + 1):
            self._by_sample.setdefault(needle[start : start + _SAMPLE], []).append((needle, start))

    def find(self, data: bytes) -> list[Span]:
        """Every span that is a needle, or a piece of one that touches a cut mark."""
        is_few = len(self._all) <= _FEW
        spans = [] if is_few else list(self._sampled(data))
        for needle in self._all if is_few else self._short:
            spans += _occurrences(needle, data)
        if self._all and _CUT in (marked := _THREE_DOTS.sub(_CUT, data)):
            spans += self._cut_pieces(marked)
        return spans

    def _sampled(self, data: bytes) -> Iterator[Span]:
        for at in compress(count(0, _STRIDE), map(self._by_sample.__contains__, _SAMPLES.findall(data))):
            for needle, offset in self._by_sample[data[at : at + _SAMPLE]]:
                if at >= offset and data.startswith(needle, at - offset):
                    yield at - offset, at - offset + len(needle)

    def _cut_pieces(self, data: bytes) -> Iterator[Span]:
        parts = data.split(_CUT)
        offset = 0
        for index, part in enumerate(parts):
            if len(part) >= MIN_LENGTH:
                starts = _starts(part) if index > 0 else []
                ends = _ends(part) if index < len(parts) - 1 else []
                yield from ((offset + start, offset + end) for start, end in self._pieces(part, starts, ends))
            offset += len(part) + len(_CUT)

    def _pieces(self, part: bytes, starts: list[int], ends: list[int]) -> Iterator[Span]:
        """A needle's end at the start of the part, its start at the end, or its middle as all of it."""
        for start in starts:
            for needle, at in self._holding(part[start : start + MIN_LENGTH]):
                if part.startswith(needle[at:], start) and _long_enough(needle[at:]):
                    yield 0, start + len(needle) - at
                elif any(needle.startswith(part[start:end], at) and _long_enough(part[start:end]) for end in ends):
                    yield 0, len(part)
        for end in ends:
            for needle, at in self._holding(part[end - MIN_LENGTH : end]):
                piece = needle[: at + MIN_LENGTH]
                if part.endswith(piece, 0, end) and _long_enough(piece):
                    yield end - len(piece), len(part)

    def _holding(self, piece: bytes) -> list[tuple[bytes, int]]:
        """Each needle that holds the piece, and where."""
        if (places := self._places.get(piece)) is None:
            if len(self._places) > 100_000:
                self._places.clear()
            places = [(needle, at) for needle in self._all if piece in needle for at in _positions(piece, needle)]
            self._places[piece] = places
        return places


def _positions(needle: bytes, data: bytes) -> Iterator[int]:
    at = data.find(needle)
    while at >= 0:
        yield at
        at = data.find(needle, at + 1)


def _occurrences(needle: bytes, data: bytes) -> Iterator[Span]:
    """Where the needle stands. A run of overlapping copies is crossed in strides, not byte by byte."""
    size = len(needle)
    start = data.find(needle)
    while start >= 0:
        last = start
        while (later := data.rfind(needle, last + 1, last + 2 * size)) >= 0:
            last = later
        yield start, last + size
        start = data.find(needle, last + size)


def _starts(part: bytes) -> list[int]:
    skips = range(min(_ESCAPE_LENGTH, len(part) - MIN_LENGTH) + 1)
    return [skip for skip in skips if _ESCAPE_END.fullmatch(part, 0, skip)]


def _ends(part: bytes) -> list[int]:
    ends = range(max(len(part) - _ESCAPE_LENGTH, MIN_LENGTH), len(part))
    return [len(part), *(end for end in ends if _ESCAPE_START.fullmatch(part, end))]


def _long_enough(piece: bytes) -> bool:
    return len(piece.decode("utf-8", "replace")) >= MIN_LENGTH
