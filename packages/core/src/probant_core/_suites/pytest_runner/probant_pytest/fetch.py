"""Makes an API request hop by hop, since Playwright would carry the run's headers to wherever a redirect leads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from playwright.sync_api import APIRequestContext, APIResponse, Error

from .target import origin_of, with_headers

if TYPE_CHECKING:
    from probant_core._app.redirects import MAX_REDIRECTS, REDIRECTS, follow_redirect
else:  # probant copies that module into this package.
    from .redirects import MAX_REDIRECTS, REDIRECTS, follow_redirect

_FETCH = APIRequestContext.fetch  # Taken before it is wrapped.


def fetch_with_headers(context: APIRequestContext, url: str, options: dict[str, Any]) -> APIResponse:
    """As `context.fetch(url, **options)`, with the run's headers on each hop to the target's origin."""
    method = (options.pop("method", None) or "GET").upper()
    headers = options.pop("headers", None) or {}
    limit = options.pop("max_redirects", None)
    for _ in range(1 + (MAX_REDIRECTS if limit is None else limit)):
        response = _FETCH(context, url, method=method, headers=with_headers(url, headers), max_redirects=0, **options)
        status, location = response.status, response.headers.get("location")
        if limit == 0 or status not in REDIRECTS or not location:
            return response
        same_origin = origin_of(urljoin(url, location)) == origin_of(url)
        method, headers, keeps_body = follow_redirect(
            status, method, headers, same_origin=same_origin, like_playwright=True
        )
        url = urljoin(url, location)
        options.pop("params", None)
        if not keeps_body:
            options.update(data=None, form=None, multipart=None)
    raise Error(f"APIRequestContext.fetch: too many redirects, the last to {url}")
