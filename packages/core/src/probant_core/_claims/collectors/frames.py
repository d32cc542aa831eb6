"""Keeps the evidence that a verdict calls for: all of it for a failure, and one small picture for a pass."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.collectors.screenshots import Photographer
from probant_core._claims.prepared_claim import PreparedClaim
from probant_core._claims.run_context import RunContext
from probant_core._evidence import encode_video, find_ffmpeg, thumbnail
from probant_core._schema.manifest import CheckResult, ClaimDetail, StepResult

if TYPE_CHECKING:
    from probant_core._browser.user_session import UserSession

_FILM_LAG = 0.03
_NO_VIDEO = "There is no video, since ffmpeg was not found. Install it to get one for each failure."


class FrameCollector:
    """Pictures of terminals are not its job: they are drawn at the end, when every secret is known."""

    def __init__(self, script: PreparedClaim, context: ClaimContext, venue: RunContext) -> None:
        self.photographer = Photographer(script, context, venue)
        self._id = script.id
        self._traced = script.trace
        self._thumbnail: Path | None = None
        self._context = context
        self._venue = venue
        self._exact: dict[int, bytes] = {}
        self._paths: dict[bytes, str] = {}

    async def after_step(self, index: int) -> None:
        """Takes an exact picture, if all evidence is to be kept."""
        session = self._context.open_session
        wanted = self._venue.options.keep_evidence and index not in self._context.transcripts
        if session and wanted and (picture := await session.capture.screenshot()):
            self._exact[index] = picture
        await self.photographer.after(index)

    async def keep(
        self, result: CheckResult, spans: Sequence[tuple[float, float]], action_times: Sequence[float]
    ) -> CheckResult:
        """The result, with its frames. `spans` has the times of the steps that ran."""
        venue, passed = self._venue, result.status == "passed"
        if self._session is None or not isinstance(result.detail, ClaimDetail):
            return result
        if passed:
            await self.photographer.at_end()
        if venue.head_root or (passed and venue.options.against and not venue.options.keep_evidence):
            await self._traces()
            last = await self._last_picture(self._session)  # To be set beside the other side's, so at its full size.
            return result.model_copy(update={"frame": last and venue.spool.put(self._id, "end.jpg", "frame", last)})
        if passed and not venue.options.keep_evidence:
            await self._traces()
            self._thumbnail, path = venue.spool.reserve(self._id, "end.webp", "frame")
            return result.model_copy(update={"frame": path})
        last = await self.keep_ending(passed=passed)
        steps = list(result.detail.steps)
        on_page = [index for index in range(len(spans)) if steps[index].transcript is None]
        for index in on_page:
            picture = (
                last if index == len(spans) - 1 else self._exact.get(index) or self._filmed(index, spans, action_times)
            )
            steps[index] = steps[index].model_copy(update={"frame": picture and self._frame(steps[index], picture)})
        frame = last and (self._paths.get(last) or venue.spool.put(self._id, "end.jpg", "frame", last))
        return result.model_copy(
            update={"frame": frame, "detail": result.detail.model_copy(update={"steps": tuple(steps)})}
        )

    async def keep_ending(self, *, passed: bool) -> bytes | None:
        """Keeps the traces, and the outline and video if they are called for. Returns the last picture."""
        if (session := self._session) is None:
            return None
        last = await self._last_picture(session)
        await self._traces()
        if not passed and (outline := await session.capture.outline()):
            self._venue.spool.put(self._id, "outline.txt", "outline", outline)
        if not passed or self._venue.options.keep_evidence:
            self._video()
        return last

    async def take_thumbnail(self) -> None:
        """The picture of a pass, which the next claim need not wait for."""
        if self._thumbnail and self._session and (last := await self._session.capture.thumbnail()):
            file = self._thumbnail
            try:
                await asyncio.to_thread(lambda: file.write_bytes(thumbnail(last)))
            except OSError:  # The claim then has no picture, rather than half of one.
                with suppress(OSError):
                    file.unlink()

    @property
    def _session(self) -> UserSession | None:
        return self._context.open_session or next(iter(self._context.sessions), None)

    async def _last_picture(self, session: UserSession) -> bytes | None:
        return await session.capture.screenshot() or self._context.frames.at(float("inf"))

    async def _traces(self) -> None:
        for session in self._context.sessions if self._traced else ():
            await session.capture.save_trace(self._venue.spool.reserve(self._id, "trace.zip", "trace")[0])

    def _filmed(self, index: int, spans: Sequence[tuple[float, float]], action_times: Sequence[float]) -> bytes | None:
        """What the page showed once the step had had its effect, and before the next action had its own."""
        began, ended = spans[index]
        acted = any(began <= moment <= ended for moment in action_times)
        next_action = next((moment for moment in action_times if moment > ended), float("inf"))
        moment = min(spans[index + 1][1] if acted else ended + _FILM_LAG, next_action) + _FILM_LAG
        return self._context.frames.at(moment) or (self._context.frames.first() if acted else None)

    def _frame(self, step: StepResult, picture: bytes) -> str:
        if picture not in self._paths:
            self._paths[picture] = self._venue.spool.put(self._id, f"{step.file_name}.jpg", "frame", picture)
        return self._paths[picture]

    def _video(self) -> None:
        if not (frames := self._context.frames.frames()):
            return

        async def encode(ffmpeg: Path) -> None:
            async with self._venue.encoding:
                await encode_video(ffmpeg, frames, self._venue.spool.reserve(self._id, "video.webm", "video")[0])

        if ffmpeg := find_ffmpeg():
            self._venue.later(encode(ffmpeg))
        elif _NO_VIDEO not in self._venue.warnings:
            self._venue.warnings.append(_NO_VIDEO)
