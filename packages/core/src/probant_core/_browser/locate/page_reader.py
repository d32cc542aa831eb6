"""Looking at the current page, as checks do."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._browser.locate.matching import (
    Matches,
    Need,
    frame_is_seen,
    match,
    obvious_match,
    part_of,
    query_for,
    scope_of,
)
from probant_core._schema.locator import Locator
from probant_core._verdict.elements import Element
from probant_core._verdict.mismatch import StepFailedError, quote
from probant_core._verdict.text import PageText, closest, squeeze

if TYPE_CHECKING:
    from probant_core._browser.user_session import UserSession

_FRAME_PATIENCE = 1.0
_OUTLINE_ENTRY = re.compile(r"""^\s*- '?(\w+)(?: "((?:[^"\\]|\\.)*)"|[^:\n]*: (.+))""", re.MULTILINE)
_CONTROLS = ("textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "switch", "slider", "spinbutton")
_PRESSABLE = ("button", "link", "tab", "menuitem")
_MOST_LISTED = 6
_UNSEEN = {
    "hidden": "the text is in the page, but hidden",
    "field": "the text is in a field; expect_value checks that",
}


class PageReader:
    """Each method is one look, taken again only if the page is replaced under it."""

    def __init__(self, session: UserSession) -> None:
        self._session = session

    async def evaluate(self, expression: str) -> Any:
        """The JSON value of a JavaScript expression in the page's main frame. A promise is awaited."""
        return await self._session.steadily(lambda: self._session.current.evaluate(expression))

    async def evaluate_in_frames(self, expression: str) -> list[Any]:
        """The same in every frame, with no retry. Raises Playwright's `Error` if a frame has gone."""
        return [await frame.evaluate(expression) for frame in self._session.current.page.frames if frame.url]

    async def url(self) -> str:
        """The page's address."""
        return str(await self._session.steadily(lambda: self._session.current.evaluate("location.href")))

    async def title(self) -> str:
        """The tab's title."""
        return str(await self._session.steadily(lambda: self._session.current.evaluate("document.title")))

    async def match(self, locator: Locator, need: Need, *, choose: bool, attribute: str | None = None) -> Matches:
        """What the locator matches, described as far as this need calls for."""

        async def look() -> Matches:
            tracked = self._session.current
            found = await obvious_match(tracked, locator, need, choose=choose, attribute=attribute)
            return found or await match(tracked.page, locator, need, choose=choose, attribute=attribute)

        return await self._session.steadily(look)

    async def visible_matches(self, locator: Locator) -> list[Element]:
        """Every match that a person can see."""
        return [element for element in (await self.match(locator, "see", choose=False)).elements if element.visible]

    async def best_matches(self, locator: Locator, need: Need, *, attribute: str | None = None) -> list[Element]:
        """The usable matches of the first rank."""
        matches = await self.match(locator, need, choose=True, attribute=attribute)
        return [element for element in matches.elements if element.usable]

    async def text(self, scope: Locator) -> PageText | None:
        """The visible text of the page and its frames, or of what the locator finds: None if it finds nothing."""
        return await self._session.steadily(lambda: self._text(scope))

    async def scroll_to_text(self, text: str) -> None:
        """Brings the words into view, if they are further down and wait for that to fade in."""
        await self._session.steadily(lambda: self._session.current.evaluate(scripts.call("scrollTo", squeeze(text))))

    async def _text(self, scope: Locator) -> PageText | None:
        tracked = self._session.current
        if scope.way is not None:
            frame, part = await part_of(tracked.page, scope, hidden_too=False)
        else:
            frame, found = await scope_of(tracked.page, scope)
            part = found if isinstance(found, pw.Locator) else None
            if isinstance(found, pw.Frame):
                own = [await tracked.evaluate(scripts.call("text"))] if found.parent_frame is None else []
                frames = [f for f in _with_descendants(found) if f.parent_frame and f.url]
                texts = [text for text in (*own, *await asyncio.gather(*map(_frame_text, frames))) if text]
                return PageText(*("\n".join(text[form] for text in texts) for form in (0, 1)))
        if frame is None or part is None or not await frame_is_seen(frame):
            return None
        return PageText(*await part.evaluate_all(scripts.on_elements("text")))

    async def text_near_misses(self, scope: Locator, text: str) -> tuple[str, ...]:
        """Where the text is, if it is somewhere that does not count."""
        with suppress(pw.Error, StepFailedError):
            if scope.way or scope.within or scope.frame:
                whole = await self.text(Locator.model_construct())
                unfound = await self.near_misses(scope) if await self.text(scope) is None else ()
                if whole and whole.contains(text, exact=scope.exact):
                    return ("the text is on the page, but outside what the locator finds", *unfound)
                if unfound:
                    return unfound
            question = scripts.call("whyUnseen", squeeze(text))
            why = await self._session.steadily(lambda: self._session.current.evaluate(question))
            return (_UNSEEN[why],) if why else ()
        return ()

    async def near_misses(self, locator: Locator) -> tuple[str, ...]:
        """What comes close to a locator that matched nothing visible."""
        with suppress(pw.Error, StepFailedError, TimeoutError):
            async with asyncio.timeout(2):
                return await self._near(locator)
        return ()

    async def _near(self, locator: Locator) -> tuple[str, ...]:
        page = self._session.current.page
        frame, scope = await scope_of(page, locator)
        if frame is None:
            return ("there is no such frame",)
        if scope is None:
            assert locator.within is not None
            outer = locator.within.model_copy(update={"frame": locator.within.frame or locator.frame})
            return ("`within` matches nothing", *(f"for `within`: {near}" for near in await self._near(outer)))
        if locator.way is None:
            return ()
        every = (await match(page, locator.model_copy(update={"nth": None}), "see")).elements
        if shown := sum(element.visible for element in every):
            return () if locator.nth is None else (f"{shown} visible without nth, which counts from 0",)
        if every and locator.has_text:
            return (f"{every[0].summary} has that text, but it is hidden",)
        if every or (locator.role and await query_for(scope, locator, hidden=True).count()):
            return (f"{every[0].summary if every else 'a match'} is there, but hidden",)
        if isinstance(scope, pw.Locator):
            outside = await match(page, _unscoped(locator), "see")
            elsewhere = any(element.visible for element in outside.elements)
            return (await _contents(scope), *["there is a match outside `within`"] * elsewhere)
        for other in page.frames:
            if other is not frame and other.url and await query_for(other, locator).count():
                name = other.name or await (await other.frame_element()).get_attribute("title") or "iframe"
                return (f"it is in a frame: add `frame: {name}`",)
        return await _similar(frame, locator)


def _with_descendants(frame: pw.Frame) -> list[pw.Frame]:
    return [frame, *(inner for child in frame.child_frames for inner in _with_descendants(child))]


async def _frame_text(frame: pw.Frame) -> list[str] | None:
    with suppress(pw.Error, TimeoutError):  # A frame that has gone, or has not loaded, shows nothing.
        async with asyncio.timeout(_FRAME_PATIENCE):
            if await frame_is_seen(frame):
                text: list[str] | None = await frame.evaluate(scripts.call("text"))
                return text
    return None


def _unscoped(locator: Locator) -> Locator:
    frame = (locator.within and locator.within.frame) or locator.frame
    return locator.model_copy(update={"within": None, "nth": None, "frame": frame})


async def _contents(scope: pw.Locator) -> str:
    """What `within` found, with what can be acted on first."""
    count, entries = await scope.count(), await _outline(scope.first)
    found = "`within` matches 1 element, which" if count == 1 else f"`within` matches {count} elements, and the first"
    entries.sort(key=lambda entry: entry[0] not in (*_PRESSABLE, *_CONTROLS))
    return f"{found} holds {_listed(entries)}" if entries else f"{found} shows nothing"


async def _similar(frame: pw.Frame, locator: Locator) -> tuple[str, ...]:
    if locator.way == "css":
        return ()
    if locator.way in ("placeholder", "testid"):
        values = await frame.evaluate(scripts.call("attributes", "data-testid" if locator.testid else "placeholder"))
        alike = closest(locator.testid or locator.placeholder or "", values, 3, cutoff=0.4)
        if alike or locator.testid:
            return tuple(f"{locator.way} {quote(value, 60)}" for value in alike)
    entries = await _outline(frame.locator(":root"))
    roles = {name: role for role, name in entries}
    kin = [name for name, role in roles.items() if role == locator.role or (locator.label and role in _CONTROLS)]
    words = locator.name or locator.label or (locator.text if locator.way == "text" else None) or ""
    alike = (closest(words, roles, 3) if words else []) or closest(words or locator.has_text or "", kin, 3, cutoff=0)
    near = [f"{roles[name]} {quote(name, 60)}" for name in alike]
    family = _family(locator)
    others = [entry for entry in entries if entry[0] in family]
    if others and not any(roles[name] in family for name in alike):
        foremost = [entry for entry in await _foremost(frame) if entry in others]
        near.append(f"the page has {_listed(list(dict.fromkeys(foremost + others)))}")
    return tuple(near)


async def _foremost(frame: pw.Frame) -> list[tuple[str, str]]:
    """What is in an open dialog or menu, or else in the main part: the top of a large page is only its navigation."""
    for selector in ("dialog, [role=dialog], [role=alertdialog], [role=menu]", "main, [role=main]"):
        if await (parts := frame.locator(selector).filter(visible=True)).count():
            return await _outline(parts.last)
    return []


def _family(locator: Locator) -> tuple[str, ...]:
    """The roles among which the element that was meant is likely to be."""
    if locator.way in ("label", "placeholder") or locator.role in _CONTROLS:
        return _CONTROLS
    return _PRESSABLE if locator.way == "text" or locator.role in _PRESSABLE else ()


async def _outline(part: pw.Locator) -> list[tuple[str, str]]:
    """The role and the words of what is in it, without repeats."""
    entries = _OUTLINE_ENTRY.findall(await part.aria_snapshot())
    return list(dict.fromkeys((role, name or text) for role, name, text in entries))


def _listed(entries: list[tuple[str, str]]) -> str:
    more = f", and {len(entries) - _MOST_LISTED} more" if entries[_MOST_LISTED:] else ""
    return ", ".join(f"{role} {quote(name, 40)}" for role, name in entries[:_MOST_LISTED]) + more
