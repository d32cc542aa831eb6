"""What a request gets back."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import httpx

from probant_core._errors import ProbantError

_BOMS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_DECLARED = re.compile(r"""(?:<meta\s[^>]*?charset|^<\?xml\s[^>]*?encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_NOT_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7"}


class NoAnswer(ProbantError):  # noqa: N818 - it reads as the outcome that it is
    """A request got no usable reply. The message is a clause, such as `the connection was refused`."""


@dataclass(frozen=True)
class Hop:
    """A redirect that was followed."""

    status: int
    url: str
    headers: httpx.Headers


@dataclass(frozen=True)
class Reply:
    """A response, with the redirects that led to it."""

    status: int
    reason: str
    url: str
    headers: httpx.Headers
    body: bytes = field(default=b"", repr=False)
    cut: bool = False
    """Whether the body went on past the size limit or the time-out."""
    hops: tuple[Hop, ...] = ()

    @cached_property
    def text(self) -> str:
        """The body as a browser would read it. Bytes that cannot be decoded become U+FFFD."""
        for bom, encoding in _BOMS.items():
            if self.body.startswith(bom):
                return self.body.decode(encoding, "replace")
        kind = self.headers.get("content-type", "html")
        labels = _CHARSET.findall(kind)
        if "html" in kind.lower() or "xml" in kind.lower():
            # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
            labels += [label for label in _DECLARED.findall(self.body[:2048].decode("latin-1")) if "16" not in label]
        for label in labels:
            with suppress(LookupError, ValueError):
                if (name := codecs.lookup(label).name) not in _NOT_CHARSETS:
                    return self.body.decode({"iso8859-1": "cp1252", "ascii": "cp1252"}.get(name, name), "replace")
        return self.body.decode("utf-8", "replace")
