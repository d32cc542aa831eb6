"""Saves the evidence of how a check ended: its traces, the page's outline, the video and the last picture."""

from __future__ import annotations

from typing import TYPE_CHECKING

from probant_core._claims.claim_context import ClaimContext
from probant_core._runtime.run_context import RunContext

if TYPE_CHECKING:
    from probant_core._browser.user_session import UserSession


class FinalEvidence:
    """The evidence that claims and agent checks have in common."""

    def __init__(self, check_id: str, context: ClaimContext, run: RunContext) -> None:
        self._id = check_id
        self._context = context
        self._run = run

    @property
    def session(self) -> UserSession | None:
        """The browser session whose page stands for the check: the current user's, or else the first that is open."""
        return self._context.open_session or next(iter(self._context.sessions), None)

    async def save_all(self, *, passed: bool) -> bytes | None:
        """Saves the traces, and the outline and the video if they are called for. Returns the last picture."""
        if (session := self.session) is None:
            return None
        last = await self.last_picture()
        await self.save_traces()
        if not passed and (outline := await session.capture.outline()):
            self._run.spool.put(self._id, "outline.txt", "outline", outline)
        wants_video = not passed or self._run.config.options.keep_evidence
        if wants_video and (frames := self._context.frames.frames()):
            self._run.videos.encode(self._id, frames)
        return last

    async def last_picture(self) -> bytes | None:
        """The page as it is now or, if it no longer answers, as it last was."""
        picture = await self.session.capture.screenshot() if self.session else None
        return picture or self._context.frames.at(float("inf"))

    async def save_traces(self) -> None:
        """Saves each user's Playwright trace, if the check was traced."""
        if self._context.settings.trace:
            for session in self._context.sessions:
                file, _ = self._run.spool.reserve(self._id, "trace.zip", "trace")
                await session.capture.save_trace(file)

    def save_end_frame(self, picture: bytes | None) -> str | None:
        """Saves a picture as the check's last frame, and returns its path."""
        return self._run.spool.put(self._id, "end.jpg", "frame", picture) if picture else None
