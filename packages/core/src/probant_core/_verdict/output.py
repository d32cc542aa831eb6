"""Searching a command's output as it streams by."""

import codecs
import re
from collections import deque

from probant_core._schema.base import tail
from probant_core._text import strip_terminal_codes

_UNFINISHED = re.compile(r"(?:\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?|[()])?|\r)\Z")
"""The start of a terminal code or of a line end, which the next piece may complete."""
_LONGEST_CODE = 2_000
_KEPT = 1_000_000


class Output:
    """A command's output. All of it is searched, as a terminal would show it, but only its end is kept."""

    def __init__(self, wanted: str | None) -> None:
        self._wanted = wanted
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._held = ""
        self._pieces: deque[str] = deque()
        self._size = 0
        self._overlap = ""
        self.found = False

    @property
    def end(self) -> str:
        """The last million characters."""
        return tail("".join(self._pieces), _KEPT)

    def feed(self, data: bytes) -> None:
        """Takes the next piece."""
        text = self._held + self._decoder.decode(data)
        unfinished = _UNFINISHED.search(text[-_LONGEST_CODE:])
        self._held = unfinished[0] if unfinished else ""
        self._add(text.removesuffix(self._held))

    def close(self) -> None:
        """Takes what was held back in case the next piece completed it."""
        self._add(self._held + self._decoder.decode(b"", final=True))
        self._held = ""

    def _add(self, text: str) -> None:
        text = strip_terminal_codes(text).replace("\r\n", "\n")
        if self._wanted is not None and not self.found:
            self.found = self._wanted in (recent := self._overlap + text)
            self._overlap = recent[-len(self._wanted) :]
        self._pieces.append(text)
        self._size += len(text)
        while self._size - len(self._pieces[0]) > _KEPT:
            self._size -= len(self._pieces.popleft())
