"""Playwright keeps the last 10,000 requests whole in our memory, and offers no way to let go of one."""

from contextlib import suppress
from typing import Any

from playwright import async_api as pw


def release_request(raw: pw.Request) -> None:
    """Drops the body and headers of one that has ended. If Playwright's insides change, they are merely kept."""
    with suppress(AttributeError, KeyError):
        request: Any = raw._impl_obj
        request._initializer["postData"] = None
        if raw.resource_type not in ("document", "script"):  # These lead to the build's commit and to source maps.
            for half in filter(None, (request, request._response)):
                half._initializer["headers"].clear()
                half._provisional_headers._headers_map.clear()
