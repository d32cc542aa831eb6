"""Keeps the evidence that a verdict calls for: all of it for a failure, and one small picture for a pass."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from probant_core._claims.scene import ClaimScene
from probant_core._claims.venue import Venue
from probant_core._evidence import encode_video, find_ffmpeg, thumbnail
from probant_core._schema.manifest import CheckResult, ClaimDetail, StepResult

_FILM_LAG = 0.03
_NO_VIDEO = "There is no video, since ffmpeg was not found. Install it to get one for each failure."


class Keeper:
    """Pictures of terminals are not its job: they are drawn at the end, when every secret is known."""

    def __init__(self, check_id: str, scene: ClaimScene, venue: Venue) -> None:
        self._id = check_id
        self._scene = scene
        self._venue = venue
        self._exact: dict[int, bytes] = {}
        self._paths: dict[bytes, str] = {}

    async def after_step(self, index: int) -> None:
        """Takes an exact picture, if all evidence is to be kept."""
        tab = self._scene.open_tab
        wanted = self._venue.options.keep_evidence and index not in self._scene.transcripts
        if tab and wanted and (picture := await tab.camera.picture()):
            self._exact[index] = picture

    async def keep(
        self, result: CheckResult, spans: Sequence[tuple[float, float]], action_times: Sequence[float]
    ) -> CheckResult:
        """The result, with its frames. `spans` has the times of the steps that ran."""
        venue, tab = self._venue, self._scene.open_tab or next(iter(self._scene.tabs), None)
        if tab is None or not isinstance(result.detail, ClaimDetail):
            return result
        last = await tab.camera.picture() or self._scene.film.at(float("inf"))
        if venue.options.trace:
            for each in self._scene.tabs:
                await each.camera.save_trace(venue.spool.reserve(self._id, "trace.zip", "trace")[0])
        if result.status == "passed" and not venue.options.keep_evidence:
            return result.model_copy(update={"frame": last and self._thumbnail(last)})
        if result.status != "passed" and (outline := await tab.camera.outline()):
            venue.spool.put(self._id, "outline.txt", "outline", outline)
        self._video()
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

    def _filmed(self, index: int, spans: Sequence[tuple[float, float]], action_times: Sequence[float]) -> bytes | None:
        """What the page showed once the step had had its effect, and before the next action had its own."""
        began, ended = spans[index]
        acted = any(began <= moment <= ended for moment in action_times)
        next_action = next((moment for moment in action_times if moment > ended), float("inf"))
        return self._scene.film.at(min(spans[index + 1][1] if acted else ended + _FILM_LAG, next_action) + _FILM_LAG)

    def _frame(self, step: StepResult, picture: bytes) -> str:
        if picture not in self._paths:
            self._paths[picture] = self._venue.spool.put(self._id, f"{step.file_name}.jpg", "frame", picture)
        return self._paths[picture]

    def _thumbnail(self, picture: bytes) -> str:
        file, path = self._venue.spool.reserve(self._id, "end.webp", "frame")

        def write() -> None:
            with suppress(OSError):  # The claim then has no picture.
                file.write_bytes(thumbnail(picture))

        self._venue.later(asyncio.to_thread(write))
        return path

    def _video(self) -> None:
        if not (frames := self._scene.film.frames()):
            return

        async def encode(ffmpeg: Path) -> None:
            async with self._venue.encoding:
                await encode_video(ffmpeg, frames, self._venue.spool.reserve(self._id, "video.webm", "video")[0])

        if ffmpeg := find_ffmpeg():
            self._venue.later(encode(ffmpeg))
        elif _NO_VIDEO not in self._venue.warnings:
            self._venue.warnings.append(_NO_VIDEO)
