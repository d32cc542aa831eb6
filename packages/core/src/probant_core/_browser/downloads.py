"""The files that a context has downloaded since the last action."""

import tempfile
from pathlib import Path

from playwright import async_api as pw

from probant_core._browser.event_tasks import EventTasks
from probant_core._process import removed_afterwards
from probant_core._schema.facts import Download
from probant_core._text import decode_body

_MAX_BYTES_READ = 10_000_000


class Downloads:
    """Follows each download to its end."""

    def __init__(self, tasks: EventTasks) -> None:
        self._tasks = tasks
        self._problems: dict[pw.Download, str | None] = {}

    def add(self, download: pw.Download) -> None:
        """Adds a download that has just begun."""

        async def follow() -> None:
            failure = await download.failure()
            if download in self._problems:
                self._problems[download] = f"failed: {failure}" if failure else None

        self._problems[download] = "has not finished"
        self._tasks.start(follow())

    def clear(self) -> None:
        """Forgets the downloads so far."""
        self._problems.clear()

    async def read(self, *, with_text: bool) -> list[Download]:
        """Each download's name and problem, and if asked for, the text of those that have finished."""
        downloads = []
        for download, problem in list(self._problems.items()):
            text = await _text(download) if with_text and not problem else ""
            downloads.append(Download(download.suggested_filename, problem, text))
        return downloads


async def _text(download: pw.Download) -> str:
    with removed_afterwards(Path(tempfile.mkdtemp(prefix="probant-"))) as folder:
        await download.save_as(copy := folder / "download")  # A remote browser's file has no path here.
        with copy.open("rb") as file:
            return decode_body(file.read(_MAX_BYTES_READ))
