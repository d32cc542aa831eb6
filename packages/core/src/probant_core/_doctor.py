"""What probant would use on this machine, and how to fix what is missing."""

import asyncio
import shutil
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from probant_core._errors import BlockedError, UsageError


@dataclass(frozen=True)
class Finding:
    """One thing that probant uses. A remedy says what to do if it is not `ok`."""

    name: str
    ok: bool
    found: str
    remedy: str | None = None


async def diagnose(cwd: Path) -> list[Finding]:
    """Starts the browser to see that it works, and downloads nothing."""
    return [
        await _browser(),
        _ffmpeg(),
        await _node(cwd),
        await asyncio.to_thread(_keychain, cwd),
        _plan(cwd),
        _installation(),
    ]


async def _browser() -> Finding:
    from probant_core._browser.chromium.find import browser_endpoint, find_browser
    from probant_core._browser.chromium.launch import Launcher

    launcher = Launcher()
    try:
        chromium = await launcher.get(headed=False, notify=lambda _: None, download=False)
        place = "PROBANT_BROWSER_ENDPOINT" if browser_endpoint() else find_browser()
        return Finding("browser", True, f"{place} ({chromium.version})")
    except BlockedError as error:
        return Finding("browser", False, " ".join([error.reason, *error.log.splitlines()[:1]]), error.remedy)
    finally:
        await launcher.close()


def _ffmpeg() -> Finding:
    from probant_core._evidence import find_ffmpeg

    if path := find_ffmpeg():
        return Finding("ffmpeg", True, str(path))
    remedy = "Install it from your system's packages, or set PROBANT_FFMPEG to its path."
    return Finding("ffmpeg", False, "Not found, so failures get no video.", remedy)


async def _node(cwd: Path) -> Finding:
    from probant_core._process import capture

    remedy = "Install Node.js 18 or newer from nodejs.org."
    if (path := shutil.which("node")) is None:
        return Finding("node", False, "Not found. Only a project's own Playwright suite needs it.", remedy)
    try:
        version = await capture([path, "--version"], cwd=cwd, timeout=10)
    except OSError as error:
        return Finding("node", False, f"{path} does not start: {error}", remedy)
    return Finding("node", True, f"{path} ({version.stdout.decode('ascii', 'replace').strip()})")


def _keychain(cwd: Path) -> Finding:
    """Having none is a fault only where agent checks are left without a key."""
    from probant_core._plugins import key_store
    from probant_core._process.model_keys import KEY_VARIABLES

    held, trouble = [], None
    for provider in KEY_VARIABLES:
        try:
            if key := key_store().find(provider):
                held.append(f"{provider} ({key.source})")
        except UsageError as error:
            trouble = trouble or str(error)
    if held:
        return Finding("keychain", True, f"Keys for {', '.join(held)}")
    if trouble and _has_agent_checks(cwd):
        return Finding("keychain", False, "It cannot be used, and the plan has agent checks.", trouble)
    fact = "None in use" if trouble else "No model key is set"
    return Finding("keychain", True, f"{fact}. Only agent checks need a key.")


def _has_agent_checks(cwd: Path) -> bool:
    from probant_core._plan import find_plan, load_plan, project_root

    try:
        path = find_plan(cwd, None)
        return path is not None and bool(load_plan(path, project_root(cwd, path)).checks)
    except UsageError:
        return False


def _plan(cwd: Path) -> Finding:
    from probant_core._plan import find_plan, load_plan, project_root

    try:
        if (path := find_plan(cwd, None)) is None:
            return Finding("plan", False, f"None in {cwd} or above it.", "Run `probant init`.")
        count = len(load_plan(path, project_root(cwd, path)).claims)
    except UsageError as error:
        return Finding("plan", False, str(error).partition("\n")[0], "`probant check` says all that is wrong.")
    return Finding("plan", True, f"{path} ({count} claim{'s' * (count != 1)})")


def _installation() -> Finding:
    """The bundle and its members hold the same files, so removing one would break the other."""
    if _has_files("probant") and _has_files("probant-core"):
        remedy = "Uninstall both, and then install only one of them."
        return Finding("install", False, "Both the probant bundle and probant-core are installed.", remedy)
    return Finding("install", True, str(Path(__file__).parent))


def _has_files(name: str) -> bool:
    try:
        return any(file.parts[0] == "probant_core" for file in distribution(name).files or ())
    except PackageNotFoundError:
        return False
