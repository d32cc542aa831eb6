"""Acting on the current page, as actions do.

On a calm page, a target that is in view and uncovered gets the input at once. Anything else goes through
Playwright's own action, which scrolls and waits until it can land. No input is ever sent twice.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._browser.errors import obstacle, page_moved, plain_error
from probant_core._browser.locate.matching import Matches, Need
from probant_core._schema.locator import Locator
from probant_core._schema.manifest import Mismatch
from probant_core._verdict.elements import Element, only_one
from probant_core._verdict.mismatch import StepFailedError, quote
from probant_core._verdict.text import squeeze

if TYPE_CHECKING:
    from probant_core._browser.user_session import UserSession

_POLL = 0.04
_LEAST = 1.0
"""Seconds that Playwright gets for the input itself, however long it took to find the target."""
_GRACE = 2.0
"""Seconds more in which Playwright may say what was in the way, before the page counts as frozen."""
_WRONG_KIND = {
    "fill": "is not a field that can be typed in",
    "check": "is not a checkbox, switch or radio button",
    "select": "is not a <select>; click it, and then its option",
}


class PageActions:
    """Each method finds its one target, acts on it, and waits for a navigation that this sets off."""

    def __init__(self, session: UserSession) -> None:
        self._session = session
        self._deadline = 0.0

    async def click(
        self, locator: Locator, timeout: float, *, count: int = 1, button: Literal["left", "right"] = "left"
    ) -> None:
        """Clicks once or twice."""
        matches, target = await self._find(locator, "point", timeout)
        async with self._acting(target):
            if target.point and self._session.settler.calm:
                await self._session.current.page.mouse.click(*target.point, button=button, click_count=count)
            else:
                handle = (
                    await self._related(matches, target, "clickTarget") if target.proxied else matches.handle(target)
                )
                force = await self._may_force(matches, target)
                await handle.click(
                    button=button, click_count=count, force=force, timeout=self._left_ms, no_wait_after=True
                )

    async def hover(self, locator: Locator, timeout: float) -> None:
        """Moves the pointer."""
        matches, target = await self._find(locator, "any", timeout, disabled_too=True)
        async with self._acting(target):
            await matches.handle(target).hover(force=await self._may_force(matches, target), timeout=self._left_ms)

    async def fill(self, locator: Locator, value: str, timeout: float) -> None:
        """Replaces a field's text."""
        matches, target = await self._find(locator, "fill", timeout)
        tracked = self._session.current
        while True:
            ready: bool | str = False
            async with self._acting(target):
                holder = matches.frame if matches.frame and matches.frame.parent_frame else tracked
                ready = await holder.evaluate(scripts.call("selectAll", target.index, value))
                if ready is True:
                    keyboard = tracked.page.keyboard
                    if target.relay:
                        await keyboard.press("ControlOrMeta+a")
                    await (keyboard.insert_text(value) if value else keyboard.press("Delete"))
                elif not ready:
                    await (await self._related(matches, target, "controlOf")).fill(value, timeout=self._left_ms)
            if not isinstance(ready, str):
                return
            if not await self._wait():
                raise StepFailedError.saying(f"{target.summary} {ready}")
            matches, target = await self._find(locator, "fill", self._deadline - time.monotonic())

    async def type(self, locator: Locator, value: str, timeout: float) -> None:
        """Types key by key, after what is there."""
        await self._focus(locator, "fill", timeout)
        for character in value:
            async with self._acting(None):
                await self._session.current.page.keyboard.type(character)

    async def press(self, locator: Locator, keys: str, timeout: float) -> None:
        """Presses a key or a chord."""
        await self._focus(locator, "any", timeout)
        async with self._acting(None):
            await self._session.current.page.keyboard.press(keys)

    async def _focus(self, locator: Locator, need: Need, timeout: float) -> None:
        self._deadline = time.monotonic() + timeout
        if locator.way is not None:
            matches, target = await self._find(locator, need, timeout)
            async with self._acting(target):
                await matches.handle(target).evaluate(
                    scripts.on_elements("focus"), need == "fill", timeout=self._left_ms
                )

    async def set_checked(self, locator: Locator, checked: bool, timeout: float) -> None:
        """Clicks a box unless it is as wanted, and then waits until it is."""
        wanted = "checked" if checked else "unchecked"
        matches, target = await self._find(locator, "check", timeout)
        if wanted in target.states:
            return
        async with self._acting(target):
            await (await self._related(matches, target, "tickTarget")).click(timeout=self._left_ms, no_wait_after=True)
        # The click may take the box away, as in a list of what is left to do.
        same = (target.summary, target.context)
        while stuck := [
            e for e in await self._session.reader.best_matches(locator, "check") if (e.summary, e.context) == same
        ]:
            if wanted in stuck[0].states:
                return
            if not await self._wait():
                raise StepFailedError.saying(f"{target.summary} was clicked, but is still not {wanted}")

    async def select(self, locator: Locator, values: Sequence[str], timeout: float) -> None:
        """Chooses options by value or label, once they are all there."""
        matches, target = await self._find(locator, "select", timeout)
        while True:
            async with self._acting(target):
                options = await matches.handle(target).evaluate(scripts.on_elements("optionsOf"), timeout=self._left_ms)
                places = [_option(options, value) for value in values]
                if None not in places:
                    field = await self._related(matches, target, "controlOf")
                    await field.select_option(index=[p for p in places if p is not None], force=True)
                    return
            if not await self._wait():
                offered = ", ".join(quote(label, 40) for _, label, disabled in options[:12] if not disabled)
                missing = quote(values[places.index(None)])
                raise StepFailedError(Mismatch(expected=f"an option {missing}", actual=offered or "no options"))

    async def upload(self, locator: Locator, files: list[Path], timeout: float) -> None:
        """Gives files to a file input, or to the chooser that a click on the target opens."""
        matches, target = await self._find(locator, "upload", timeout)
        async with self._acting(target):
            field = await self._related(matches, target, "fileInputOf")
            if target.usable or await field.evaluate("field => field.matches('input[type=file]')"):
                await field.set_input_files(files, timeout=self._left_ms)
                return
            async with self._session.current.page.expect_file_chooser(timeout=self._left_ms) as chooser:
                await matches.handle(target).click(timeout=self._left_ms, no_wait_after=True)
            await (await chooser.value).set_files(files)

    async def drag(self, source: Locator, goal: Locator, timeout: float) -> None:
        """Drags in several moves, since drag libraries ignore a pointer that jumps."""
        sources, dragged = await self._find(source, "any", timeout)
        goals, place = await self._find(goal, "any", timeout, disabled_too=True)
        async with self._acting(dragged):
            force = await self._may_force(goals, place) | await self._may_force(sources, dragged)
            await sources.handle(dragged).drag_to(goals.handle(place), steps=8, force=force, timeout=self._left_ms)

    @property
    def _left_ms(self) -> float:
        left = 0 if self._session.recorder.has_fault() else self._deadline - time.monotonic()
        return max(left, _LEAST) * 1000

    async def _wait(self) -> bool:
        """Pauses before another try, unless there is to be none."""
        if time.monotonic() > self._deadline or self._session.recorder.has_fault():
            return False
        await asyncio.sleep(_POLL)
        return True

    async def _find(
        self, locator: Locator, need: Need, timeout: float, *, disabled_too: bool = False
    ) -> tuple[Matches, Element]:
        self._deadline = time.monotonic() + timeout

        def ready(element: Element) -> bool:
            return (need == "upload" or (element.usable and element.rendered)) and (element.enabled or disabled_too)

        while True:
            matches = await self._session.reader.match(locator, need, choose=True)
            found = matches.elements
            if len(found) == 1 and ready(found[0]):
                return matches, found[0]
            # Once the page is calm, two equal matches are no passing state, and waiting would let one win by luck.
            tie = len(found) > 1 and found[0].usable and found[0].rendered and self._session.settler.calm
            self._session.settler.calm = False
            if tie or not await self._wait():
                raise StepFailedError(await self._explain(locator, need, found))

    async def _explain(self, locator: Locator, need: Need, found: list[Element]) -> Mismatch:
        if not any(element.rendered for element in found):
            return Mismatch(message="no visible element matches", near=await self._session.reader.near_misses(locator))
        if not found[0].usable and need in _WRONG_KIND:
            return Mismatch(message=f"{found[0].summary} {_WRONG_KIND[need]}")
        return only_one(found, "element") or Mismatch(message=f"{found[0].summary} is disabled")

    async def _may_force(self, matches: Matches, target: Element) -> bool:
        """Whether it is elusive, but has nothing over it."""
        while target.elusive:
            if await matches.handle(target).evaluate(scripts.on_elements("isReached"), timeout=self._left_ms):
                return True
            if not await self._wait():
                break
        return False

    async def _related(self, matches: Matches, element: Element, function: str) -> pw.ElementHandle:
        """What a function of elements.js gives for the element."""
        handle = await matches.handle(element).evaluate_handle(scripts.on_elements(function), timeout=self._left_ms)
        related = handle.as_element()
        assert related is not None
        return related

    @asynccontextmanager
    async def _acting(self, target: Element | None) -> AsyncIterator[None]:
        session, page = self._session, self._session.current.page
        try:
            async with session.patiently(self._left_ms / 1000 + _GRACE):
                yield
        except pw.TimeoutError as error:
            why = obstacle(error) or "the page did not respond in time"
            raise StepFailedError.saying(f"{target.summary if target else 'it'} could not be used: {why}") from None
        except pw.Error as error:
            # The input itself may close the page or replace its document.
            if not (page.is_closed() or page_moved(error)):
                raise StepFailedError.saying(plain_error(error)) from None
        await session.wait_for_navigation()


def _option(options: list[tuple[str, str, bool]], wanted: str) -> int | None:
    """An option's place: by its value, or else by its label."""
    offered = [(place, value, label) for place, (value, label, disabled) in enumerate(options) if not disabled]
    by_label = next((place for place, _, label in offered if squeeze(label) == squeeze(wanted)), None)
    return next((place for place, value, _ in offered if value == wanted), by_label)
