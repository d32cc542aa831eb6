"""Finds what is left of a token that someone else cut, wrapped or put in another case, and left no mark."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Final

from probant_core._redaction.escapes import Span

_SIZE: Final = 12
_MAX_PIECES: Final = 200_000
"""About 20 MB. Later tokens are still hidden where they stand whole."""

_WORD: Final = re.compile(rb"[\w+/-]{%d,}" % _SIZE)
_MAX_WORD: Final = 4096
"""A longer one is a picture or a font, and slow to search."""

# Random text keeps switching between digits, letters and capitals. Names, paths and dates seldom do.
_SWITCH: Final = re.compile(rb"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])")
_MIN_SWITCHES: Final = 3


def random_words(value: bytes) -> list[bytes]:
    """The parts of a value that look random, and that no escaping alters much."""
    return [word for word in _WORD.findall(value) if any(map(_looks_random, _windows(word)))]


class Fragments:
    """A growing set of the random-looking pieces of secrets."""

    def __init__(self) -> None:
        self._known: set[bytes] = set()

    def add(self, word: bytes) -> None:
        if len(self._known) < _MAX_PIECES:
            self._known.update(window.lower() for window in _windows(word) if _looks_random(window))

    def find(self, data: bytes) -> Iterator[Span]:
        if not self._known:
            return
        search = cache(self._search)
        for word in _WORD.finditer(data):
            if len(word[0]) <= _MAX_WORD:
                yield from ((word.start() + start, word.start() + end) for start, end in search(word[0]))

    def _search(self, word: bytes) -> list[Span]:
        spans: list[Span] = []
        for at, window in enumerate(_windows(word.lower())):
            if window in self._known:
                start = spans.pop()[0] if spans and at <= spans[-1][1] else at
                spans.append((start, at + _SIZE))
        return spans


def _windows(word: bytes) -> list[bytes]:
    return [word[at : at + _SIZE] for at in range(len(word) - _SIZE + 1)]


def _looks_random(window: bytes) -> bool:
    return len(_SWITCH.findall(window)) >= _MIN_SWITCHES
