"""Pictures and outlines of a tab. A page that gives none costs a moment, and never the verdict."""

from __future__ import annotations

import asyncio
import base64
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playwright import async_api as pw

from probant_core._browser.capture.frame_buffer import FrameBuffer
from probant_core._browser.chromium.page import TrackedPage
from probant_core._schema.base import shorten

if TYPE_CHECKING:
    from probant_core._browser.user_session import UserSession

_SCREENCAST = {"format": "jpeg", "quality": 60, "maxWidth": 640, "maxHeight": 720}
_SMALL = {"format": "jpeg", "quality": 85, "maxWidth": 480, "maxHeight": 360}
_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
_FRAME_GAP = 0.04
_PATIENCE = 3.0


class PageCapture:
    """Films the current page as it changes, and takes an exact picture when asked."""

    def __init__(self, session: UserSession, frames: FrameBuffer) -> None:
        self._session = session
        self._frames = frames
        self._casts: dict[TrackedPage, int] = {}
        self._film_is_over = False
        self.animated: dict[str, bool] = {}
        """Whether the image at a URL moves, once that has been looked up."""

    async def roll(self, tracked: TrackedPage) -> None:
        """Starts filming a page."""

        async def start() -> None:
            await tracked.cdp.send("Page.startScreencast", _SCREENCAST)

        async def ask_for_next(cast_id: int) -> None:
            await asyncio.sleep(_FRAME_GAP)  # Chromium encodes no more until it is asked, which bounds the cost.
            if not self._film_is_over:
                await tracked.cdp.send("Page.screencastFrameAck", {"sessionId": cast_id})

        def on_frame(event: dict[str, Any]) -> None:
            self._casts.setdefault(tracked, event["sessionId"])
            if self._session.pages[-1:] == [tracked] and tracked.page.url != "about:blank":
                self._frames.add(event["data"])
            self._session.recorder.tasks.start(ask_for_next(event["sessionId"]))

        tracked.cdp.on("Page.screencastFrame", on_frame)
        if self._session.pages == [tracked]:
            # Frames are a third of a run's work, so none is spent on the blank page or on a half-parsed one.
            tracked.cdp.once("Page.domContentEventFired", lambda _: self._session.recorder.tasks.start(start()))
        else:
            await start()

    @property
    def has_page(self) -> bool:
        """Whether there is anything to take a picture of."""
        session = self._session
        return (
            bool(session.pages)
            and not (session.frozen or session.crashed.is_set())
            and session.current.page.url != "about:blank"
        )

    async def thumbnail(self) -> bytes | None:
        """Ends the film with a thumbnail of the page. A new screencast's first frame costs less than `picture`."""
        if not self.has_page:
            return None
        tracked, first = self._session.current, asyncio.Future[str]()
        self._film_is_over = True

        def on_frame(event: dict[str, Any]) -> None:
            if event["sessionId"] != last_cast and not first.done():
                first.set_result(event["data"])

        with suppress(pw.Error, TimeoutError):
            async with asyncio.timeout(_PATIENCE / 2):
                await asyncio.gather(tracked.cdp.send("Page.stopScreencast"), tracked.evaluate(_PAINTED))
                if (last_cast := self._casts.get(tracked)) is not None:
                    tracked.cdp.on("Page.screencastFrame", on_frame)
                    await tracked.cdp.send("Page.startScreencast", _SMALL)
                    return base64.b64decode(await first)
        return await self.screenshot()

    async def screenshot(self) -> bytes | None:
        """The page as it is now, as a JPEG."""
        for _ in range(2):
            if not self.has_page:
                break
            with suppress(pw.Error):
                try:
                    async with asyncio.timeout(_PATIENCE):
                        shot = await self._session.current.cdp.send(
                            "Page.captureScreenshot", {"format": "jpeg", "quality": 75, "optimizeForSpeed": True}
                        )
                except TimeoutError:
                    return None
                self._frames.add(shot["data"])
                return base64.b64decode(shot["data"])
        return None

    async def outline(self) -> str | None:
        """The page's accessibility tree."""
        if self.has_page:
            with suppress(pw.Error):
                tree = await self._session.current.page.locator(":root").aria_snapshot(timeout=_PATIENCE * 1000)
                return shorten(tree, 200_000)
        return None

    async def save_trace(self, path: Path) -> None:
        """Ends the trace that the context was opened with."""
        with suppress(pw.Error, TimeoutError):
            async with asyncio.timeout(30):
                await self._session.browser_context.tracing.stop(path=path)
