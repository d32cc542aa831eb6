"""From a plan's locator to the elements that it matches, and the ones among them that it means."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, cast

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._browser.chromium.page import TrackedPage
from probant_core._schema.locator import Locator
from probant_core._verdict.elements import Element, best

Need = Literal["see", "any", "point", "fill", "check", "select", "upload", "value", "state", "read"]
Scope = pw.Frame | pw.Locator

_MOST_SCOPES = 30
_MUTED = '[aria-hidden="true"], [aria-hidden="true"] *'
_PUNCTUATION = r"[\s:*.!?…]*"


@dataclass(frozen=True)
class Matches:
    """What a locator matched at one moment."""

    elements: list[Element]
    query: pw.Locator | None = None
    frame: pw.Frame | None = None

    def handle(self, element: Element) -> pw.Locator:
        """Playwright's locator for one of them."""
        assert self.query is not None
        return self.query.nth(element.index)

    def together(self) -> pw.Locator | None:
        """Playwright's locator for all of them, if there are any."""
        handles = [self.handle(element) for element in self.elements[:_MOST_SCOPES]]
        if len(self.elements) > _MOST_SCOPES:
            return self.query
        return reduce(pw.Locator.or_, handles) if handles else None


async def match(
    page: pw.Page, locator: Locator, need: Need, *, choose: bool = False, attribute: str | None = None
) -> Matches:
    """Every match, or with `choose` only those of the first rank."""
    frame, scope = await scope_of(page, locator)
    if frame is None or scope is None:
        if locator.css is not None:
            await page.locator(locator.css).count()  # A broken selector must fail, not pass for an absent element.
        return Matches([])
    query = query_for(scope, locator)
    # A role leaves out what is `aria-hidden`, which a person still sees: the page behind a dialog, or a dialog
    # whose script forgot the attribute. Such matches count when there is no other. Images so marked are decoration.
    muted_too = need == "see" and locator.role not in (None, "img")
    if muted_too:
        query = query.or_(scope.locator(_MUTED).and_(query_for(scope, locator, hidden=True)))
    words = [text for text in (locator.text if locator.way == "text" else None, locator.has_text) if text]
    question = {"need": need, "attribute": attribute, "words": words}
    elements = [_element(found) for found in await query.evaluate_all(scripts.on_elements("describe"), question)]
    if not elements and locator.label is not None and need in ("check", "state"):
        return await _box_named(page, locator, need, choose=choose)
    if muted_too and any(element.visible and not element.muted for element in elements):
        elements = [element for element in elements if not element.muted]
    if elements and frame.parent_frame and not await frame_is_seen(frame):
        elements = [replace(element, visible=False, rendered=False) for element in elements]
    if locator.nth is not None:
        usable = [element for element in elements if element.usable]
        counted = [element for element in usable if element.visible] or (usable if need != "see" else [])
        elements = counted[locator.nth :][:1] if -len(counted) <= locator.nth else []
    if choose:
        elements = await _best(scope, locator, elements) or elements
    return Matches(elements, query, frame)


async def obvious_match(
    tracked: TrackedPage, locator: Locator, need: Need, *, choose: bool, attribute: str | None
) -> Matches | None:
    """What `match` would give, if the page can tell by itself. That takes a fraction of the time."""
    way, narrowed = locator.way, locator.within or locator.frame or locator.has_text or locator.exact
    if way in (None, "text") or narrowed or locator.nth is not None or (way == "role" and locator.name is None):
        return None
    wanted = {"way": way, "value": getattr(locator, str(way)), "name": locator.name}
    found = await tracked.evaluate(scripts.call("obvious", wanted, {"need": need, "attribute": attribute, "words": []}))
    if found is None:
        return None
    elements, frame = list(map(_element, found)), tracked.page.main_frame
    return Matches((choose and best(elements)) or elements, query_for(frame, locator), frame)


async def _box_named(page: pw.Page, locator: Locator, need: Need, *, choose: bool) -> Matches:
    """A box whose words are its name but not a label to Playwright, as when a web component slots them in."""
    for role in ("checkbox", "switch", "radio"):
        by_role = locator.model_copy(update={"label": None, "role": role, "name": locator.label})
        if (matches := await match(page, by_role, need, choose=choose)).elements:
            return matches
    return Matches([])


async def scope_of(page: pw.Page, locator: Locator) -> tuple[pw.Frame | None, Scope | None]:
    """The frame that the locator looks in, and the part of it. Either is None if the page has no such thing."""
    if locator.within is None:
        frame = page.main_frame if locator.frame is None else await _frame(page, locator.frame)
        return frame, frame
    outer = locator.within.model_copy(update={"frame": locator.within.frame or locator.frame})
    return await part_of(page, outer, hidden_too=outer.has_text is None)


async def part_of(page: pw.Page, locator: Locator, *, hidden_too: bool) -> tuple[pw.Frame | None, pw.Locator | None]:
    """The part of the page that the locator's best matches make up, and its frame."""
    matches = await match(page, locator, "see", choose=True)
    kept = [element for element in matches.elements if element.visible or hidden_too]
    return matches.frame, replace(matches, elements=kept).together()


def query_for(scope: Scope, locator: Locator, exactness: int = 0, *, hidden: bool = False) -> pw.Locator:
    """Playwright's locator, which takes partial names in any case unless the plan or `exactness` says otherwise."""
    way = locator.way
    words: Any = locator.name if way == "role" else getattr(locator, way or "css")
    exact = locator.exact or exactness == 2
    if exactness == 1:
        whole = r"\s+".join(map(re.escape, words.split()))
        words = re.compile(f"^{_PUNCTUATION}{whole}{_PUNCTUATION}$", re.IGNORECASE)
    if way == "role":
        query = scope.get_by_role(cast("Any", locator.role), name=words, exact=exact, include_hidden=hidden or None)
    elif way in ("label", "placeholder", "text"):
        query = getattr(scope, f"get_by_{way}")(words, exact=exact)
    else:
        query = scope.get_by_test_id(words) if way == "testid" else scope.locator(words)
    return query if locator.has_text is None else query.filter(has_text=locator.has_text)


async def frame_is_seen(frame: pw.Frame) -> bool:
    """Whether a person can see this frame, and the frames around it."""
    while frame.parent_frame is not None:
        owner = await frame.frame_element()
        if not await owner.evaluate(f"frame => new {scripts.PROBANT}.Sight().sees(frame)"):
            return False
        frame = frame.parent_frame
    return True


async def _best(scope: Scope, locator: Locator, elements: list[Element]) -> list[Element]:
    named = locator.way in ("label", "placeholder", "text") or locator.name is not None
    for exactness in (2, 1):
        # Only a tie that ignores being enabled needs the names, since an exact name outranks that.
        tied = best([replace(element, enabled=True) for element in elements])
        if len(tied) < 2 or not named or locator.exact or tied[0].exactness:
            break
        places = await query_for(scope, locator, exactness).evaluate_all(scripts.on_elements("placesOf"))
        elements = [replace(e, exactness=max(e.exactness, exactness * (e.index in places))) for e in elements]
    return best(elements)


async def _frame(page: pw.Page, wanted: str) -> pw.Frame | None:
    quoted = json.dumps(wanted, ensure_ascii=False)
    by_attribute = ", ".join(f"{tag}[{key}={quoted}]" for tag in ("iframe", "frame") for key in ("name", "title", "id"))
    frames: list[pw.Frame] = []
    for selector in (by_attribute, wanted):
        for parent in page.frames:
            with suppress(pw.Error):  # A title need not be a sound selector.
                owners = await parent.query_selector_all(selector) if parent.url else ()
                frames += [frame for owner in owners if (frame := await owner.content_frame())]
            if frames:
                return await _first_seen(frames)
    return None


async def _first_seen(frames: list[pw.Frame]) -> pw.Frame:
    for frame in frames[:-1]:
        if await frame_is_seen(frame):
            return frame
    return frames[-1]


def _element(description: dict[str, Any]) -> Element:
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in description.items()}
    return Element(**fields)
