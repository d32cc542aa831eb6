"""Takes a claim's exact pictures, for `--compare` and `--save-baseline`."""

from probant_core._claims.scene import ClaimScene
from probant_core._claims.script import Script
from probant_core._claims.venue import Venue
from probant_core._steps.base import Action
from probant_core._steps.moves import As
from probant_core._visual import Still


class Photographer:
    """It works only where the claim waits for the page to settle anyway, so never between an action and its checks."""

    def __init__(self, script: Script, scene: ClaimScene, venue: Venue) -> None:
        self._lines = script.lines
        self._scene = scene
        self._venue = venue
        self._reel = venue.album.get(script.id)

    async def before(self, index: int) -> None:
        """The page has settled, and that step is about to change it."""
        if self._reel and (tab := self._scene.open_tab):
            from probant_core._browser.still import is_fleeting

            if not await is_fleeting(tab):
                await self._take(index - 1)

    async def after(self, index: int) -> None:
        """Another user's turn ends this one's, as an action would."""
        if self._reel and any(isinstance(line.step, As) for line in self._lines[index + 1 : index + 2]):
            await self._scene.settle()
            await self.before(index + 1)

    async def at_end(self) -> None:
        """The claim has passed."""
        await self._take(len(self._lines) - 1)

    async def _take(self, through: int) -> None:
        reel, tab, venue = self._reel, self._scene.open_tab, self._venue
        moves = [index for index, line in enumerate(self._lines[: through + 1]) if isinstance(line.step, Action | As)]
        if not (reel and moves and tab and tab.camera.has_page):
            return
        if reel.stills and reel.stills[-1].step >= moves[-1]:  # An earlier repeat has taken it.
            return
        from probant_core._browser.still import NoStillError, take_still

        try:
            shot = await take_still(tab, reel.mask, venue.volatile)
        except NoStillError as error:
            reel.trouble = str(error)
        else:
            reel.stills.append(Still(moves[-1], through, venue.spool.stash(shot.png), shot.ignored, shot.timers))
