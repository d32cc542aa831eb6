"""How a request changes when it follows a redirect.

The pytest plugin runs a copy of this file in the project's own Python, so it imports only the standard library and
works on Python 3.9. `_suites/playwright_runner/js/target.cjs` has the same rule for Node.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

MAX_REDIRECTS = 20
REDIRECTS = frozenset({301, 302, 303, 307, 308})


class NextRequest(NamedTuple):
    """The request that follows a redirect."""

    method: str
    headers: dict[str, str]
    keeps_body: bool


def follow_redirect(
    status: int, method: str, headers: Mapping[str, str], *, same_origin: bool, like_playwright: bool = False
) -> NextRequest:
    """Rewrites a request as a browser does. Of its headers, only `Content-Type` goes on to another origin.

    A suite's own requests must behave as they do without probant. So with `like_playwright`, only `Authorization` and
    `Host` are held back from another origin, and `Cookie` is always left to the cookie jar.
    """
    becomes_get = (status == 303 and method != "HEAD") or (status in (301, 302) and method == "POST")

    def is_kept(name: str) -> bool:
        if becomes_get and name.startswith("content-"):
            return False
        if like_playwright:
            return name != "cookie" and (same_origin or name not in ("authorization", "host"))
        return same_origin or name == "content-type"

    kept = {name: value for name, value in headers.items() if is_kept(name.lower())}
    return NextRequest("GET" if becomes_get else method, kept, keeps_body=not becomes_get)
