"""Finds a Chromium on this machine, without starting Playwright."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from probant_core._browser.playwright_internals import downloaded_browsers
from probant_core._errors import BlockedError

_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_WINDOWED = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "msedge")
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_APPS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_browser(*, headed: bool = False) -> Path:
    """Finds `PROBANT_BROWSER`, else Playwright's build, else an installed one. Headless shells are the fastest."""
    if chosen := os.environ.get("PROBANT_BROWSER"):
        if found := shutil.which(chosen):
            return Path(found).absolute()
        raise BlockedError(
            "no_browser",
            f"PROBANT_BROWSER is {chosen}, which is not a program.",
            "Set it to the path of Chromium, Chrome or Edge, or unset it.",
        )
    for path in (*downloaded_browsers(headed=headed), *_installed(headed)):
        if path.is_file():
            return path
    raise BlockedError("no_browser", "No Chromium, Chrome or Edge was found.", install_remedy(headed=headed))


def browser_endpoint() -> str | None:
    """The address of a Playwright server to use in place of a browser on this machine."""
    return os.environ.get("PROBANT_BROWSER_ENDPOINT", "").strip() or None


def install_command(*, headed: bool) -> list[str]:
    """The command that downloads Playwright's own build."""
    return [sys.executable, "-m", "playwright", "install", "--no-shell" if headed else "--only-shell", "chromium"]


def install_remedy(*, headed: bool = False) -> str:
    """Tells a person how to get a browser."""
    command = shlex.join(install_command(headed=headed))
    return f"Run `{command}`, install Chromium from your system's packages, or set PROBANT_BROWSER to a browser's path."


def _installed(headed: bool) -> Iterator[Path]:
    names = _WINDOWED if headed else (*_SHELLS, *_WINDOWED)
    for name in names:
        if found := shutil.which(name):
            yield Path(found)
    for name in _MAC_APPS:
        for folder in (Path("/Applications"), Path.home() / "Applications"):
            yield folder / f"{name}.app/Contents/MacOS/{name}"
    for app in _WINDOWS_APPS:
        for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
            if root := os.environ.get(variable):
                yield Path(root, app)
