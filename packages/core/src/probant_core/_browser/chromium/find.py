"""Finds a Chromium on this machine, without starting Playwright."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from probant_core._errors import BlockedError
from probant_core._process.playwright_files import playwright_downloads, playwright_package

_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_WINDOWED = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "msedge")
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_APPS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_PLAYWRIGHT_BUILDS = {
    "chromium-headless-shell": ("*/chrome-headless-shell", "*/chrome-headless-shell.exe", "*/headless_shell"),
    "chromium": ("*/chrome", "*/chrome.exe", "*/*.app/Contents/MacOS/*"),
}


def find_browser(*, headed: bool = False) -> Path:
    """`PROBANT_BROWSER`, else Playwright's own build, else an installed one. A headless shell is the fastest."""
    if chosen := os.environ.get("PROBANT_BROWSER"):
        if found := shutil.which(chosen):
            return Path(found).absolute()
        raise BlockedError(
            "no_browser",
            f"PROBANT_BROWSER is {chosen}, which is not a program.",
            "Set it to the path of Chromium, Chrome or Edge, or unset it.",
        )
    for path in (*_playwright_builds(headed), *_installed(headed)):
        if path.is_file():
            return path
    raise BlockedError("no_browser", "No Chromium, Chrome or Edge was found.", install_remedy(headed=headed))


def browser_endpoint() -> str | None:
    """The address of a Playwright server to use in place of a browser on this machine."""
    return os.environ.get("PROBANT_BROWSER_ENDPOINT", "").strip() or None


def install_command(*, headed: bool) -> list[str]:
    """Downloads Playwright's own build."""
    return [sys.executable, "-m", "playwright", "install", "--no-shell" if headed else "--only-shell", "chromium"]


def install_remedy(*, headed: bool = False) -> str:
    """How a person gets a browser."""
    command = shlex.join(install_command(headed=headed))
    return f"Run `{command}`, install Chromium from your system's packages, or set PROBANT_BROWSER to a browser's path."


def _playwright_builds(headed: bool) -> Iterator[Path]:
    builds = json.loads((playwright_package() / "browsers.json").read_text(encoding="utf-8"))["browsers"]
    revisions = {build["name"]: build["revision"] for build in builds}
    for name, patterns in _PLAYWRIGHT_BUILDS.items():
        folder = playwright_downloads() / f"{name.replace('-', '_')}-{revisions.get(name)}"
        if not (headed and "headless" in name) and (folder / "INSTALLATION_COMPLETE").exists():
            for pattern in patterns:
                yield from folder.glob(pattern)


def _installed(headed: bool) -> Iterator[Path]:
    for name in _WINDOWED if headed else (*_SHELLS, *_WINDOWED):
        if found := shutil.which(name):
            yield Path(found)
    for name in _MAC_APPS:
        for folder in (Path("/Applications"), Path.home() / "Applications"):
            yield folder / f"{name}.app/Contents/MacOS/{name}"
    for app in _WINDOWS_APPS:
        for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
            if root := os.environ.get(variable):
                yield Path(root, app)
