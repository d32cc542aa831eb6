"""Undoes the escapes in a text, and maps positions in the result back to the original.

Listing every way to write a secret is hopeless, since each character may be escaped or not. So the
text is decoded instead, and the secret is looked for as it is. All of it works on UTF-8 bytes.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Final

Span = tuple[int, int]

_DEPTH: Final = 3
_LETTERS: Final = dict(zip(b"0abefnrtv", b"\0\a\b\x1b\f\n\r\t\v", strict=True))


@dataclass(frozen=True)
class Escaping:
    """One way to escape text. The pattern's only group is a whole escape."""

    pattern: re.Pattern[bytes]
    meaning: Callable[[bytes], bytes]

    def decode_pieces(self, pieces: list[bytes]) -> list[bytes]:
        """Decodes what `pattern.split` gave, where every other piece is an escape."""
        escapes = pieces[1::2]
        meanings = {escape: self.meaning(escape) for escape in set(escapes)}
        decoded = pieces.copy()
        decoded[1::2] = map(meanings.__getitem__, escapes)
        return decoded

    def decode(self, data: bytes) -> bytes:
        pieces = self.pattern.split(data)
        return data if len(pieces) == 1 else b"".join(self.decode_pieces(pieces))


def _decode_backslash(escape: bytes) -> bytes:
    if len(escape) == 2:
        return bytes([_LETTERS.get(escape[1], escape[1])])
    codes = [int(part[1:], 16) for part in escape.split(b"\\")[1:]]
    if len(codes) == 1:
        return chr(codes[0]).encode("utf-8", "surrogatepass")
    if escape.startswith(b"\\x"):
        return bytes(codes)
    return b"".join(code.to_bytes(2) for code in codes).decode("utf-16-be").encode()


def _decode_entity(escape: bytes) -> bytes:
    if escape.startswith(b"&#"):  # `html.unescape` drops or swaps control characters.
        code = int(escape[3:-1], 16) if escape[2] in b"xX" else int(escape[2:-1])
        return chr(code).encode("utf-8", "surrogatepass") if code <= 0x10FFFF else escape
    return html.unescape(escape.decode()).encode()


PERCENT: Final = Escaping(re.compile(rb"(%[0-9a-fA-F]{2})"), lambda escape: bytes([int(escape[1:], 16)]))
ENTITY: Final = Escaping(
    re.compile(rb"(&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});)"), _decode_entity
)
BACKSLASH: Final = Escaping(
    re.compile(
        rb"""(\\(?:
              u(?i:d[89ab][0-9a-f]{2}) \\u(?i:d[c-f][0-9a-f]{2})  # a surrogate pair
            | u(?i:[0-9a-f]{4})
            | U00(?i:0[0-9a-f]|10)(?i:[0-9a-f]{4})
            | x(?i:[cd][0-9a-f]) (?:\\x(?i:[89ab][0-9a-f]))       # a character's UTF-8 bytes
            | x(?i:e[0-9a-f]) (?:\\x(?i:[89ab][0-9a-f])){2}
            | x(?i:f[0-4]) (?:\\x(?i:[89ab][0-9a-f])){3}
            | x(?i:[0-9a-f]{2})
            | [0abefnrtv\x20-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e]
        ))""",
        re.VERBOSE,
    ),
    _decode_backslash,
)
TERMINAL_CODES: Final = Escaping(
    re.compile(
        rb"""([\x00-\x08\x0b\x0c\x0e-\x1f\x7f\xc2](?:
              (?<=\x1b) (?: \[[0-?]{0,64}[ -/]{0,4}[@-~]
                          | [\]PX^_][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)
                          | [ -/]{0,4}[0-~] )
            | (?<=\xc2) [\x80-\x9f]
            | (?<!\xc2)
        ))""",
        re.VERBOSE,
    ),
    lambda _: b"",
)
"""Terminal codes and control characters. Reports drop them, which would join up a secret that one had split."""

WHITESPACE: Final = Escaping(re.compile(rb"((?! [!-*,-~])(?:[\s+]|\xc2\xa0)++)"), lambda _: b" ")
"""White space gets folded, wrapped and indented, and a form writes it as `+`."""


@dataclass(frozen=True)
class Decoded:
    """A text, or the result of undoing one escaping in another such text."""

    data: bytes
    source: "tuple[Decoded, Escaping] | None" = None

    def undo(self, escaping: Escaping) -> "Decoded":
        return Decoded(escaping.decode(self.data), (self, escaping))

    def locate(self, spans: Sequence[Span]) -> Sequence[Span]:
        """Where these spans lie in the original. An escape is taken whole or not at all."""
        if self.source is None or not spans:
            return spans
        parent, escaping = self.source
        pieces = escaping.pattern.split(parent.data)
        before = [0, *accumulate(map(len, pieces))]
        after = [0, *accumulate(map(len, escaping.decode_pieces(pieces)))]

        def back(start: int, end: int) -> Span:
            first, last = bisect_right(after, start) - 1, bisect_left(after, end) - 1
            return (
                before[first] if first % 2 else before[first] + start - after[first],
                before[last + 1] if last % 2 else before[last] + end - after[last],
            )

        return parent.locate([back(*span) for span in spans])


_ANY_ESCAPE: Final = re.compile(rb"[%&\\\x00-\x08\x0b\x0c\x0e-\x1f\x7f\xc2]")


def decodings(data: bytes) -> Iterator[Decoded]:
    """The text, then each different result of undoing up to three escapings in any order."""
    level = [Decoded(data)]
    seen = {data}
    yield level[0]
    for _ in range(_DEPTH):
        parents = [parent for parent in level if _ANY_ESCAPE.search(parent.data)]
        level = []
        for parent in parents:
            for escaping in (PERCENT, BACKSLASH, ENTITY, TERMINAL_CODES):
                decoded = parent.undo(escaping)
                if decoded.data not in seen:
                    seen.add(decoded.data)
                    level.append(decoded)
                    yield decoded
