"""Values too short to hide everywhere, which are hidden only where they stand in a URL."""

import re
from collections.abc import Iterable, Iterator
from typing import Final
from urllib.parse import quote_plus

from probant_core._redaction.escapes import Span

_URL: Final = re.compile(rb"""(?:://[^\s/?"'<>]*+|(?<![\w<])(?=/[^/])|(?=\?))([^\s"'<>]*+)""")
_END: Final = rb"""(?=[&#\s"'`<>\\)\]}]|[.,:;](?!\w)|\xe2\x80\xa6|\Z)"""


class ShortValues:
    """A growing set of whole query values and path segments."""

    def __init__(self) -> None:
        self._anywhere: set[bytes] = set()
        self._by_name: dict[bytes, set[bytes]] = {}
        self._in_url: re.Pattern[bytes] | None = None
        self._parameters: dict[bytes, re.Pattern[bytes]] = {}

    def __bool__(self) -> bool:
        return bool(self._anywhere or self._by_name)

    def add(self, value: bytes) -> None:
        """Hides it as the value of any parameter, and as a path segment."""
        self._anywhere |= _spellings(value)
        values = _either(self._anywhere)
        self._in_url = re.compile(rb"[?&][^=&?]*+=(%b)%b|/(%b)(?:(?=[/?])|%b)" % (values, _END, values, _END))

    def add_parameter(self, name: bytes, value: bytes) -> None:
        """Hides it as the value of this parameter only."""
        values = self._by_name.setdefault(name, set())
        values |= _spellings(value)
        self._parameters[name] = re.compile(rb"[?&](?:%b)=(%b)%b" % (_either(_spellings(name)), _either(values), _END))

    def find(self, data: bytes) -> Iterator[Span]:
        for pattern in self._parameters.values():
            yield from (match.span(1) for match in pattern.finditer(data))
        if self._in_url:
            for url in _URL.finditer(data):
                yield from (match.span(1 if match[1] else 2) for match in self._in_url.finditer(data, *url.span(1)))


def _spellings(value: bytes) -> set[bytes]:
    return {value, value.replace(b" ", b"+"), value.replace(b" ", b"%20"), quote_plus(value).encode()}


def _either(values: Iterable[bytes]) -> bytes:
    return b"|".join(map(re.escape, sorted(values, key=len, reverse=True)))
