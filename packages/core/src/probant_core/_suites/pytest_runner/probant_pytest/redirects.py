"""Follows an API request's redirects one at a time, since Playwright would send our headers to wherever they lead."""

from __future__ import annotations

from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import APIRequestContext, APIResponse, Error

from .target import origin_of, with_headers

_FETCH = APIRequestContext.fetch  # Taken before it is wrapped.
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 20


def fetch_by_hops(context: APIRequestContext, url: str, options: dict[str, Any]) -> APIResponse:
    """As `context.fetch(url, **options)`, with the target's headers on each hop that is the target's."""
    method = (options.pop("method", None) or "GET").upper()
    headers = options.pop("headers", None) or {}
    limit = options.pop("max_redirects", None)
    for _ in range(1 + (_MOST_REDIRECTS if limit is None else limit)):
        response = _FETCH(context, url, method=method, headers=with_headers(url, headers), max_redirects=0, **options)
        status, location = response.status, response.headers.get("location")
        if limit == 0 or status not in _REDIRECTS or not location:
            return response
        url, previous = urljoin(url, location), url
        options.pop("params", None)
        if (status == 303 and method != "HEAD") or (status in (301, 302) and method == "POST"):
            method = "GET"
            options.update(data=None, form=None, multipart=None)
            headers = _without(headers, "content-type", "content-length")
        if origin_of(url) != origin_of(previous):
            headers = _without(headers, "authorization", "cookie")
    raise Error(f"APIRequestContext.fetch: too many redirects, the last to {url}")


def _without(headers: dict[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() not in names}
