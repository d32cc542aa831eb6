"""Every use of private names of Playwright for Python and its pytest plugin. See ADR 9; a canary test tries each."""

import json
import os
from contextlib import suppress
from pathlib import Path

import playwright
from playwright.sync_api import Browser

ARTIFACTS_FIXTURE = "_pw_artifacts_folder"
"""The fixture in which pytest-playwright makes its temporary folder."""


def driver_has_ended(browser: Browser) -> bool:
    """Whether the Playwright driver behind a browser has gone. `is_connected()` does not notice that."""
    connection = getattr(browser._impl_obj, "_connection", None)
    return bool(getattr(connection, "_closed_error", None))


def has_ffmpeg(usual_downloads: str) -> bool:
    """Whether Playwright has its own build of ffmpeg. Without it, recording video fails the test."""
    package = Path(playwright.__file__).parent / "driver" / "package"
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    downloads = package / ".local-browsers" if chosen == "0" else Path(chosen or usual_downloads)
    with suppress(OSError):
        for build in json.loads((package / "browsers.json").read_bytes())["browsers"]:
            if build["name"] == "ffmpeg":
                revisions = [build["revision"], *build.get("revisionOverrides", {}).values()]
                return any(any(downloads.glob(f"ffmpeg*-{revision}/ffmpeg-*")) for revision in revisions)
    return False
