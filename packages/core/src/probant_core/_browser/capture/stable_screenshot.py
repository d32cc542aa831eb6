"""Exact pictures, which are the same whenever the page is."""

from __future__ import annotations

import asyncio
import base64
import math
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote_to_bytes

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._browser.errors import page_moved, plain_error
from probant_core._browser.locate.matching import match
from probant_core._schema.locator import Locator
from probant_core._verdict.mismatch import StepFailedError

if TYPE_CHECKING:
    from probant_core._browser.chromium.page import TrackedPage
    from probant_core._browser.user_session import UserSession

_Rect = Sequence[float]

_PATIENCE = 15.0
_FRAME_PATIENCE = 3.0
_ASSET_PATIENCE = 3.0
_TRIES = 4
_SOON_MS = 2000
_MARGIN = 2
_RECTS = "found => found.map((e) => e.getBoundingClientRect()).map((r) => [r.left, r.top, r.right, r.bottom])"
_CORNER = "e => ((r) => [r.left + e.clientLeft, r.top + e.clientTop])(e.getBoundingClientRect())"
_VIEW = "[visualViewport.offsetLeft, visualViewport.offsetTop, visualViewport.scale]"
_SVG_MOVES = re.compile(rb"<animate|@keyframes")


class ScreenshotError(Exception):
    """The picture could not be taken. The message says why."""


@dataclass(frozen=True)
class StableScreenshot:
    """A PNG of the viewport."""

    png: bytes
    ignored: tuple[tuple[int, int, int, int], ...]
    """The regions that differ from run to run."""
    timers: tuple[int, int]
    """The long timers that the page has set, and those of them that have fired."""


class StableScreenshots:
    """Takes the screenshots that are compared pixel by pixel."""

    def __init__(self, session: UserSession) -> None:
        self._session = session

    async def page_is_about_to_change(self) -> bool:
        """Whether the page is about to change by itself."""
        return await is_fleeting(self._session)

    async def take(self, mask: Sequence[Locator], volatile: Sequence[str]) -> StableScreenshot:
        """Raises `ScreenshotError`."""
        return await take_stable_screenshot(self._session, mask, volatile)


async def is_fleeting(session: UserSession) -> bool:
    """Whether the page is about to change by itself, so that the next steps may not have a picture's time."""
    if any(session.rules.holding.values()):
        return True
    with suppress(pw.Error, TimeoutError, StepFailedError):
        async with asyncio.timeout(_FRAME_PATIENCE):
            timers = await session.current.evaluate(scripts.call("longTimers")) or ()
        return any(timer["byUser"] and 0 < timer["left"] < _SOON_MS for timer in timers)
    return True


async def take_stable_screenshot(
    session: UserSession, mask: Sequence[Locator], volatile: Sequence[str]
) -> StableScreenshot:
    """Lines that show a `volatile` text, in lower case, are left out as the mask is. Raises `ScreenshotError`."""
    try:
        async with asyncio.timeout(_PATIENCE):
            await _assets(session)
            for left in reversed(range(_TRIES)):
                try:
                    shot, blurred = await _expose(session, mask, volatile)
                except pw.Error as error:
                    if not page_moved(error):
                        raise
                    await session.wait_for_navigation()
                    continue
                if shot and not (blurred and left):
                    return shot
    except TimeoutError:
        raise ScreenshotError("the page did not answer") from None
    except pw.Error as error:
        raise ScreenshotError(plain_error(error)) from None
    except StepFailedError as failure:
        raise ScreenshotError(failure.mismatch.message) from None
    raise ScreenshotError("the page would not hold still")


def is_animated(image: bytes) -> bool:
    """Whether a GIF, PNG, WebP, AVIF or SVG file moves."""
    if image.startswith(b"GIF"):
        return image.count(b"\x21\xf9\x04") > 1
    if image.startswith(b"\x89PNG"):
        return b"acTL" in image.partition(b"IDAT")[0]
    if image.startswith(b"RIFF") or image[4:8] == b"ftyp":
        return b"ANIM" in image[:64] or b"avis" in image[:64]
    return b"<svg" in image[:2000] and _SVG_MOVES.search(image) is not None


async def _assets(session: UserSession) -> None:
    def awaited() -> bool:
        young = (r for r in session.recorder.traffic.in_flight() if time.monotonic() - r.at < _ASSET_PATIENCE)
        return any(request.kind in ("image", "font", "stylesheet") for request in young)

    while awaited():  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def _expose(
    session: UserSession, mask: Sequence[Locator], volatile: Sequence[str]
) -> tuple[StableScreenshot | None, bool]:
    """One picture, unless the page went away, and whether the page scrolled or a long timer fired meanwhile."""
    tracked, hold = session.current, scripts.hold_still(volatile)
    frames = [frame for frame in tracked.page.frames if frame.parent_frame and frame.url]
    try:
        await asyncio.gather(tracked.evaluate(hold), *(_in_frame(frame, hold) for frame in frames))
        taken = await tracked.cdp.send("Page.captureScreenshot", {"format": "png", "optimizeForSpeed": True})
        rects = [rect for locator in mask for rect in await _masked(tracked.page, locator)]
    finally:
        release = scripts.call("release?.")
        own, *inner = await asyncio.gather(_in_frame(tracked, release), *(_in_frame(f, release) for f in frames))
    if not own:
        return None, True
    for frame, seen in zip([tracked.page.main_frame, *frames], [own, *inner], strict=True):
        if seen:
            images = [rect for url, rect in seen["images"] if await _moves(session, url)]
            rects += await _on_page(frame, [*seen["ignored"], *images])
    view = await tracked.evaluate(_VIEW)
    boxes = sorted({box for rect in rects if (box := _box(rect, *view))})
    return StableScreenshot(base64.b64decode(taken["data"]), tuple(boxes), tuple(own["timers"])), own["blurred"]


async def _in_frame(frame: pw.Frame | TrackedPage, expression: str) -> Any:
    with suppress(pw.Error, TimeoutError):  # One that has gone, or runs no scripts, is taken as it is.
        async with asyncio.timeout(_FRAME_PATIENCE):
            return await frame.evaluate(expression)
    return None


async def _masked(page: pw.Page, locator: Locator) -> list[_Rect]:
    matches = await match(page, locator, "see")
    if matches.query is None or matches.frame is None:
        return []
    rects = dict(enumerate(await matches.query.evaluate_all(_RECTS)))
    return await _on_page(matches.frame, [rects[e.index] for e in matches.elements if e.visible and e.index in rects])


async def _on_page(frame: pw.Frame, rects: list[_Rect]) -> list[_Rect]:
    while rects and frame.parent_frame is not None:
        x, y = await (await frame.frame_element()).evaluate(_CORNER)
        rects = [(left + x, top + y, right + x, bottom + y) for left, top, right, bottom in rects]
        frame = frame.parent_frame
    return rects


def _box(rect: _Rect, x: float, y: float, scale: float) -> tuple[int, int, int, int] | None:
    """A phone shows a page that is too wide for it scaled down."""
    left, top = (max(0, math.floor(edge * scale) - _MARGIN) for edge in (rect[0] - x, rect[1] - y))
    right, bottom = (min(100_000, math.ceil(edge * scale) + _MARGIN) for edge in (rect[2] - x, rect[3] - y))
    return (left, top, right, bottom) if left < right and top < bottom and rect[0] < rect[2] else None


async def _moves(session: UserSession, url: str) -> bool:
    known = session.capture.animated
    if url not in known:
        image = await _image(session, url)
        known[url] = is_animated(image) if image else url.partition("?")[0].lower().endswith(".gif")
    return known[url]


async def _image(session: UserSession, url: str) -> bytes | None:
    """From the page's own memory, so that the app sees no second request."""
    with suppress(ValueError):
        if url.startswith("data:"):
            kind, _, data = url.partition(",")
            return base64.b64decode(data) if kind.endswith(";base64") else unquote_to_bytes(data)
    if re.search(r"\.jpe?g(\?|$)", url, re.IGNORECASE):
        return None
    for frame_id in list(session.current.frame_ids):
        with suppress(pw.Error):
            found = await session.current.cdp.send("Page.getResourceContent", {"frameId": frame_id, "url": url})
            return base64.b64decode(found["content"]) if found["base64Encoded"] else str(found["content"]).encode()
    return None
