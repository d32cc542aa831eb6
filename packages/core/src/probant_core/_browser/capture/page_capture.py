"""Takes the current page's video frames, screenshots, accessibility outline and trace."""

import asyncio
import base64
from contextlib import suppress
from pathlib import Path

from playwright import async_api as pw

from probant_core._browser.capture.frame_buffer import FrameBuffer
from probant_core._browser.open_tabs import OpenTabs
from probant_core._browser.tab import Tab, or_none
from probant_core._schema.base import shorten

_TIMEOUT = 3.0


class PageCapture:
    """Gives None where the page gives nothing in time, so that missing evidence never changes a verdict."""

    def __init__(self, tabs: OpenTabs, context: pw.BrowserContext, frames: FrameBuffer) -> None:
        self._tabs = tabs
        self._context = context
        self._frames = frames

    async def record(self, tab: Tab) -> None:
        """Adds a new tab's frames to the buffer, whenever it is the current one."""

        def on_frame(frame: str) -> None:
            if self._tabs.all and self._tabs.current is tab and tab.page.url != "about:blank":
                self._frames.add(frame)

        # Frames are a third of a run's work, so none is spent on the first tab while it is blank or half parsed.
        await tab.start_screencast(on_frame, after_first_load=self._tabs.all == [tab])

    @property
    def has_page(self) -> bool:
        """Whether there is anything to take a screenshot of."""
        return self._tabs.is_responsive and self._tabs.current.page.url != "about:blank"

    async def thumbnail(self) -> bytes | None:
        """Ends the recording with a small JPEG of the page, which costs less than `screenshot`."""
        if not self.has_page:
            return None
        frame = await or_none(self._tabs.current.end_screencast(), _TIMEOUT / 2)
        return base64.b64decode(frame) if frame else await self.screenshot()

    async def screenshot(self) -> bytes | None:
        """The page as it is now, as a JPEG. An error is tried once more, since the page may have been replaced."""
        for _ in range(2):
            if not self.has_page:
                break
            try:
                async with asyncio.timeout(_TIMEOUT):
                    frame = await self._tabs.current.screenshot(lossless=False)
            except TimeoutError:
                break
            except pw.Error:
                continue
            self._frames.add(frame)
            return base64.b64decode(frame)
        return None

    async def outline(self) -> str | None:
        """The page's accessibility tree."""
        if self.has_page:
            with suppress(pw.Error):
                tree = await self._tabs.current.page.locator(":root").aria_snapshot(timeout=_TIMEOUT * 1000)
                return shorten(tree, 200_000)
        return None

    async def save_trace(self, path: Path) -> None:
        """Ends the trace that the context was opened with."""
        await or_none(self._context.tracing.stop(path=path), 30)
