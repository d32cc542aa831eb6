"""The `AgentPage` that core hands to an agent: a claim's own steps, taken one at a time."""

import re
from collections.abc import Callable
from contextlib import suppress

from probant_core._agent_checks.control_page import ControlPage
from probant_core._agent_checks.own_typing import is_own_typing
from probant_core._browser import scripts
from probant_core._browser.chromium.origin_guard import OriginGuard
from probant_core._claims.claim_run import ClaimRun
from probant_core._claims.run_context import RunContext
from probant_core._errors import BlockedError
from probant_core._plan import read_steps
from probant_core._schema.agent import AgentCheck
from probant_core._schema.manifest import Mismatch
from probant_core._steps.actions import Click, Fill, Press
from probant_core._steps.base import Check, Step
from probant_core._steps.element_checks import ElementCheck
from probant_core._steps.navigation import Goto
from probant_core._steps.page_checks import ExpectUrl
from probant_core._steps.text_checks import TextCheck
from probant_core._steps.variables import expand, names_used
from probant_core._verdict.mismatch import StepFailedError, one_line
from probant_core.ports import ActionOutcome, CheckOutcome, StepData

_ACTION_TIMEOUT = 2.0
"""The model has seen its target on a settled page, so a longer wait would only be for a wrong name."""


class BrowserAgentPage:
    """See `AgentPage`."""

    def __init__(
        self,
        check: AgentCheck,
        take: ClaimRun,
        twin: ControlPage,
        fence: OriginGuard,
        allows: Callable[[str], bool],
        venue: RunContext,
    ) -> None:
        self._check = check
        self._take = take
        self._context = take.context
        self._twin = twin
        self._fence = fence
        self._allows = allows
        self._venue = venue
        self._assertions = 0
        self._untouched = True

    async def open(self, start: Goto) -> None:
        """Opens the start page in both contexts."""
        for context in (self._twin.context, self._context):
            session = await context.ensure_session()
            self._fence.confine(session.context_id)
            await session.add_init_script(scripts.typing_script())
        if mismatch := await self._attempt(start):
            raise BlockedError("no_start_page", f"The start page did not open: {one_line(mismatch)}.", "Check `path`.")

    async def do(self, step: StepData) -> ActionOutcome:
        action = self._read(step, (Goto, Click, Fill, Press))
        if isinstance(action, Fill) and await self._is_select(action):
            step = {"select": step["fill"]}
            action = self._read(step, (Step,))
        text = self._hide(action.describe())
        hurried = action if isinstance(action, Goto) else action.model_copy(update={"timeout": _ACTION_TIMEOUT})
        mismatch = await self._attempt(hurried)
        return ActionOutcome(text, await self._explain(mismatch)) if mismatch else ActionOutcome(text, step=step)

    async def check(self, step: StepData) -> CheckOutcome:
        check = self._read(step, (TextCheck, ElementCheck, ExpectUrl))
        assert isinstance(check, Check)
        mismatch = await self._take.attempt(check)
        self._stay_in()
        self._assertions += 1
        picture = await self._context.session.capture.screenshot()
        frame = picture and self._venue.spool.put(self._check.id, f"a{self._assertions}.jpg", "frame", picture)
        text = self._hide(check.describe())
        if mismatch:
            return CheckOutcome(text, await self._explain(mismatch), frame=frame or None)
        filled = expand(check, self._context.values)
        own_typing = await is_own_typing(filled, self._context.session, self._twin.context.session)
        return CheckOutcome(text, None, await self._twin.holds(filled), own_typing, frame or None)

    async def outline(self) -> str:
        self._stay_in()
        session = self._context.session
        tree = await session.capture.outline() or "(the page shows nothing, or does not answer)"
        await self._context.cookies()  # So that they are known as secrets.
        return self._hide(f"{session.url or 'no page is open'}\n{tree}")

    def faults(self) -> list[str]:
        return [self._hide(event.text) for event in self._take.events() if event.fault]

    def elapsed_ms(self) -> int:
        return self._take.elapsed_ms

    def _read(self, data: StepData, kinds: tuple[type[Step], ...]) -> Step:
        (placed,) = read_steps([data], self._check.source)
        if not isinstance(placed.step, kinds):
            raise ValueError(f"{placed.step.key} is not offered in an agent check")
        for name in names_used(placed.step):
            if name not in self._check.secrets:
                raise ValueError(f"${{{name}}} is not named by this check, so it cannot be used")
        return placed.step

    async def _attempt(self, action: Step) -> Mismatch | None:
        if isinstance(action, Goto) and not self._allows(
            url := self._context.url(expand(action, self._context.values).path)
        ):
            raise self._left(url)
        self._untouched &= isinstance(action, Goto)
        if self._untouched and isinstance(action, Goto):
            await self._twin.go(action)
        mismatch = await self._take.attempt(action)
        try:
            await self._context.settle()
        except StepFailedError as failure:
            mismatch = mismatch or failure.mismatch
        self._stay_in()
        if self._untouched and not mismatch:
            await self._twin.note_start(self._context)
        return mismatch

    def _stay_in(self) -> None:
        if url := self._fence.blocked_url(self._context.session.context_id):
            raise self._left(url)

    def _left(self, url: str) -> BlockedError:
        origin = re.sub(r"^(\w+://)(?:[^/?#]*@)?([^/?#]*).*", r"\1\2", url, flags=re.DOTALL)
        return BlockedError(
            "left_origin",
            self._hide(f"The check tried to leave the app for {origin}."),
            "If that origin is a part of the app, pass it with --allow-origin.",
        )

    async def _is_select(self, fill: Fill) -> bool:
        with suppress(StepFailedError):
            reader, target = self._context.session.reader, expand(fill, self._context.values)
            return bool(await reader.best_matches(target, "select")) and not await reader.best_matches(target, "fill")
        return False

    async def _explain(self, mismatch: Mismatch) -> str:
        await self._context.cookies()
        near = f" (near: {'; '.join(mismatch.near)})" if mismatch.near else ""
        return self._hide(one_line(mismatch) + near)

    def _hide(self, text: str) -> str:
        """A secret too short for the redactor is still hidden where it is a field's whole value."""
        for value in filter(None, (self._context.values.get(name) for name in self._check.secrets)):
            text = re.sub(rf'(?m)(: "?|"){re.escape(value)}("|$)', r"\1***\2", text)
        return self._venue.redactor.text(text)
