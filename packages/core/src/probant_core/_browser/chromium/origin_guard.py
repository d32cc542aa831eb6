"""Keeps the pages of an agent check from navigating away from the allowed origins."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright import async_api as pw

from probant_core._browser.chromium.browser import Chromium


class OriginGuard:
    """Stops a link, redirect, form or pop-up before its request leaves. Frames within a page may be from anywhere."""

    def __init__(self, cdp: pw.CDPSession, allows: Callable[[str], bool]) -> None:
        self._blocked: dict[str, str | None] = {}
        """The ids of the contexts that are confined, each with the first address that was blocked."""
        self._cdp = cdp
        self._allows = allows

    def confine(self, context_id: str) -> None:
        """Starts keeping this context's pages on the allowed origins."""
        self._blocked[context_id] = None

    def blocked_url(self, context_id: str) -> str | None:
        """The first address that was blocked for this context, if any."""
        return self._blocked[context_id]

    async def decide(self, event: dict[str, Any]) -> None:
        """Lets a paused request for a document through, or aborts it."""
        url = event["request"]["url"]
        request = {"requestId": event["requestId"]}
        context_id = None if self._allows(url) else await self._context_of_page(event["frameId"])
        with suppress(pw.Error):
            if context_id is not None and context_id in self._blocked:
                self._blocked[context_id] = self._blocked[context_id] or url
                await self._cdp.send("Fetch.failRequest", {**request, "errorReason": "Aborted"})
            else:
                await self._cdp.send("Fetch.continueRequest", request)

    async def _context_of_page(self, frame_id: str) -> str | None:
        with suppress(pw.Error):  # A frame within a page is no target, or not a page.
            info = (await self._cdp.send("Target.getTargetInfo", {"targetId": frame_id}))["targetInfo"]
            return str(info.get("browserContextId")) if info["type"] == "page" else None
        return None


@asynccontextmanager
async def guard_origin(chromium: Chromium, allows: Callable[[str], bool]) -> AsyncIterator[OriginGuard]:
    """An `OriginGuard` that is active until the block ends."""
    cdp = await chromium.browser.new_browser_cdp_session()
    guard = OriginGuard(cdp, allows)
    cdp.on("Fetch.requestPaused", guard.decide)
    try:
        await cdp.send("Fetch.enable", {"patterns": [{"urlPattern": "http*", "resourceType": "Document"}]})
        yield guard
    finally:
        with suppress(Exception):  # The browser may be gone.
            async with asyncio.timeout(2):
                await cdp.detach()
