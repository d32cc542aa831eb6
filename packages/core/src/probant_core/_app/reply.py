"""The reply to an HTTP request, or the error when there is none."""

from dataclasses import dataclass, field
from functools import cached_property

import httpx

from probant_core._app.redirects import REDIRECTS
from probant_core._errors import ProbantError
from probant_core._text import decode_body


class NoAnswer(ProbantError):  # noqa: N818 - it reads as the outcome that it is
    """A request got no usable reply. The message is a clause, such as `the connection was refused`."""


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
    hops: tuple["Reply", ...] = ()

    @property
    def location(self) -> str | None:
        """Where it redirects to, as it wrote that. None if it is no redirect."""
        locations = self.headers.get_list("location")
        return locations[0] if locations and self.status in REDIRECTS else None

    @cached_property
    def text(self) -> str:
        """The body as a browser would read it. Bytes that cannot be decoded become U+FFFD."""
        return decode_body(self.body, self.headers.get("content-type", "text/html"))
