"""Takes a claim's exact pictures, for `--compare` and `--save-baseline`."""

from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.prepared_claim import PreparedClaim
from probant_core._claims.run_context import RunContext
from probant_core._steps.base import Action
from probant_core._steps.navigation import As
from probant_core._visual import Screenshot


class Photographer:
    """It works only where the claim waits for the page to settle anyway, so never between an action and its checks."""

    def __init__(self, script: PreparedClaim, context: ClaimContext, venue: RunContext) -> None:
        self._lines = script.lines
        self._context = context
        self._venue = venue
        self._reel = venue.album.get(script.id)

    async def before(self, index: int) -> None:
        """The page has settled, and that step is about to change it."""
        session = self._context.open_session
        if self._reel and session and not await session.stable_screenshots.page_is_about_to_change():
            await self._take(index - 1)

    async def after(self, index: int) -> None:
        """Another user's turn ends this one's, as an action would."""
        if self._reel and any(isinstance(line.step, As) for line in self._lines[index + 1 : index + 2]):
            await self._context.settle()
            await self.before(index + 1)

    async def at_end(self) -> None:
        """The claim has passed."""
        await self._take(len(self._lines) - 1)

    async def _take(self, through: int) -> None:
        reel, session, venue = self._reel, self._context.open_session, self._venue
        moves = [index for index, line in enumerate(self._lines[: through + 1]) if isinstance(line.step, Action | As)]
        if not (reel and moves and session and session.capture.has_page):
            return
        if reel.stills and reel.stills[-1].step >= moves[-1]:  # An earlier repeat has taken it.
            return
        from probant_core._browser.capture.stable_screenshot import ScreenshotError

        try:
            shot = await session.stable_screenshots.take(reel.mask, venue.volatile)
        except ScreenshotError as error:
            reel.trouble = str(error)
        else:
            reel.stills.append(Screenshot(moves[-1], through, venue.spool.stash(shot.png), shot.ignored, shot.timers))
