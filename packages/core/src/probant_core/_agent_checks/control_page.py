"""The untouched copy of the start page, which tells a change that the model caused from one that came by itself."""

import asyncio
from contextlib import suppress
from typing import Any

from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.prepared_claim import PreparedClaim, PreparedStep
from probant_core._claims.run_context import RunContext
from probant_core._claims.step_runner import StepRunner
from probant_core._schema.locator import Locator
from probant_core._steps.base import Check
from probant_core._steps.element_checks import ExpectVisible
from probant_core._steps.navigation import Goto
from probant_core._steps.text_checks import ExpectText
from probant_core._verdict.mismatch import StepFailedError
from probant_core._verdict.text import PageText

_CATCHES_UP = 0.25


class ControlPage:
    """It is opened first, so that what a page brings on a timer comes to it no later than to the model's page."""

    def __init__(self, script: PreparedClaim, venue: RunContext) -> None:
        self.context = ClaimContext(script, venue)
        self._player = StepRunner(script, self.context)
        self._lines, self._source = script.lines, script.source
        self._first_text = PageText("")
        self._first_outline = ""

    async def go(self, goto: Goto) -> None:
        """Opens the start page, or a page that the model turns to before it has changed anything."""
        self._lines.append(PreparedStep(goto, self._source, "claim", len(self._lines) + 1))
        with suppress(StepFailedError):  # The model's page meets the same trouble, and reports it.
            await self._player.play(len(self._lines) - 1)

    async def note_start(self, context: ClaimContext) -> None:
        """Two visits can differ, by a time or a random name. What the model's page began with is no change either."""
        self._first_text = await context.session.reader.text(Locator.model_construct()) or PageText("")
        self._first_outline = await context.session.capture.outline() or ""

    async def holds(self, check: Check[Any]) -> bool:
        """Whether the check holds with nothing done. A twin that cannot say shows no change."""
        if self._held_at_start(check):
            return True
        try:
            await self.context.settle()
            for pause in (0, _CATCHES_UP):
                await asyncio.sleep(pause)
                if check.judge(await check.observe(self.context)) is None:
                    return True
        except StepFailedError:
            return True
        return False

    def _held_at_start(self, check: Check[Any]) -> bool:
        if not isinstance(check, Locator) or check.within or check.has_text or check.nth is not None:
            return False
        if isinstance(check, ExpectText):
            return check.way is None and self._first_text.contains(check.text)
        return isinstance(check, ExpectVisible) and f'- {check.role} "{check.name}"' in self._first_outline
