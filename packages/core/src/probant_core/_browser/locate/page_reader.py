"""Reads the current page: its address, its text, and the elements that a locator matches."""

import asyncio
from contextlib import suppress
from typing import Any

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._browser.locate.matching import Matches, Need, fast_match, frame_is_visible, match, part_of, scope_of
from probant_core._browser.locate.near_misses import near_misses
from probant_core._browser.open_tabs import OpenTabs
from probant_core._browser.tab import Tab, or_none
from probant_core._schema.locator import Locator
from probant_core._verdict.elements import Element
from probant_core._verdict.mismatch import StepFailedError
from probant_core._verdict.text import PageText, squeeze

_FRAME_TIMEOUT = 1.0
_WHY_NOT_SHOWN = {
    "hidden": "the text is in the page, but hidden",
    "field": "the text is in a field; expect_value checks that",
}


class PageReader:
    """Each method reads once, and again only if the page is replaced meanwhile. Waiting is the caller's job."""

    def __init__(self, tabs: OpenTabs) -> None:
        self._tabs = tabs

    async def evaluate(self, expression: str) -> Any:
        """The JSON value of a JavaScript expression in the main frame. A promise is awaited; a throw fails the step."""
        return await self._tabs.evaluate(expression)

    async def evaluate_in_frames(self, expression: str) -> list[Any]:
        """Its value in every frame, with no second try. Raises Playwright's `Error` if a frame has gone."""
        return [await frame.evaluate(expression) for frame in self._tabs.current.page.frames if frame.url]

    async def url(self) -> str:
        return str(await self.evaluate("location.href"))

    async def title(self) -> str:
        return str(await self.evaluate("document.title"))

    async def match(self, locator: Locator, need: Need, *, choose: bool) -> Matches:
        """Every match of a locator, or with `choose` only the best ones."""

        async def read(tab: Tab) -> Matches:
            found = await fast_match(tab, locator, need, choose=choose)
            return found or await match(tab.page, locator, need, choose=choose)

        return await self._tabs.read(read)

    async def visible_matches(self, locator: Locator) -> list[Element]:
        """Every match that a person can see."""
        return [element for element in (await self.match(locator, "see", choose=False)).elements if element.visible]

    async def best_matches(self, locator: Locator, need: Need) -> list[Element]:
        """The usable matches that rank first."""
        matches = await self.match(locator, need, choose=True)
        return [element for element in matches.elements if element.usable]

    async def text(self, scope: Locator) -> PageText | None:
        """The visible text of the page and its frames, or of what the locator finds: None if it finds nothing."""
        return await self._tabs.read(lambda tab: _visible_text(tab, scope))

    async def scroll_to_text(self, text: str) -> None:
        """Scrolls to a text that is further down, since some pages fade it in only then."""
        await self.evaluate(scripts.call("scrollToText", squeeze(text)))

    async def text_near_misses(self, scope: Locator, text: str) -> tuple[str, ...]:
        """Hints for a text that was not found: where it is, if that is somewhere that does not count."""
        with suppress(pw.Error, StepFailedError):
            if scope.way or scope.within or scope.frame:
                whole_page = await self.text(Locator.model_construct())
                scope_hints = await self.near_misses(scope) if await self.text(scope) is None else ()
                if whole_page and whole_page.contains(text, exact=scope.exact):
                    return ("the text is on the page, but outside what the locator finds", *scope_hints)
                if scope_hints:
                    return scope_hints
            why = await self.evaluate(scripts.call("whyNotVisible", squeeze(text)))
            return (_WHY_NOT_SHOWN[why],) if why else ()
        return ()

    async def near_misses(self, locator: Locator) -> tuple[str, ...]:
        """Hints for a locator that matched nothing visible."""
        with suppress(pw.Error, StepFailedError, TimeoutError):
            async with asyncio.timeout(2):
                return await near_misses(self._tabs.current.page, locator)
        return ()


async def _visible_text(tab: Tab, locator: Locator) -> PageText | None:
    if locator.way is None:
        frame, part = await scope_of(tab.page, locator)
    else:
        frame, part = await part_of(tab.page, locator, hidden_too=False)
    if isinstance(part, pw.Frame):
        return await _text_with_child_frames(tab, part)
    if frame is None or part is None or not await frame_is_visible(frame):
        return None
    return PageText(*await part.evaluate_all(scripts.on_elements("visibleText")))


async def _text_with_child_frames(tab: Tab, top: pw.Frame) -> PageText:
    texts = [await tab.evaluate(scripts.call("visibleText"))] if top.parent_frame is None else []
    frames = [frame for frame in _with_descendants(top) if frame.parent_frame and frame.url]
    # A frame that has gone, or has not loaded, shows nothing.
    texts += await asyncio.gather(*(or_none(_frame_text(frame), _FRAME_TIMEOUT) for frame in frames))
    pairs = [pair for pair in texts if pair]  # The page gives each text in the two forms that `PageText` holds.
    return PageText("\n".join(pair[0] for pair in pairs), "\n".join(pair[1] for pair in pairs))


def _with_descendants(frame: pw.Frame) -> list[pw.Frame]:
    return [frame, *(inner for child in frame.child_frames for inner in _with_descendants(child))]


async def _frame_text(frame: pw.Frame) -> Any:
    return await frame.evaluate(scripts.call("visibleText")) if await frame_is_visible(frame) else None
