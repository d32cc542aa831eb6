"""The files that a context has downloaded since the last action."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from playwright import async_api as pw

from probant_core._browser.network.event_recorder import EventRecorder
from probant_core._process import remove_on_death
from probant_core._schema.facts import Download

_SEARCHED = 10_000_000


class Downloads:
    """Follows each download to its end."""

    def __init__(self, recorder: EventRecorder) -> None:
        self._recorder = recorder
        self._problems: dict[pw.Download, str | None] = {}

    def add(self, download: pw.Download) -> None:
        """Takes one that has just begun."""

        async def follow() -> None:
            failure = await download.failure()
            if download in self._problems:
                self._problems[download] = failure and f"failed: {failure}"

        self._problems[download] = "has not finished"
        self._recorder.tasks.start(follow())

    def clear(self) -> None:
        """Forgets those so far."""
        self._problems.clear()

    async def read(self, *, with_text: bool) -> list[Download]:
        """How they stand."""
        return [
            Download(file.suggested_filename, problem, await _text(file) if with_text and not problem else "")
            for file, problem in list(self._problems.items())
        ]


async def _text(download: pw.Download) -> str:
    with ExitStack() as afterwards, tempfile.TemporaryDirectory(prefix="probant-") as folder:
        afterwards.callback(remove_on_death(Path(folder)))
        await download.save_as(copy := Path(folder, "download"))  # A remote browser's file has no path here.
        with copy.open("rb") as file:
            data = file.read(_SEARCHED)
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
