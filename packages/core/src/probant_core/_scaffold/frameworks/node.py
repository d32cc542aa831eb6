"""Guesses how to start Next.js, Vite, and servers such as Express."""

import json
import re
from pathlib import Path
from typing import Any

from probant_core._git import folders_up_to_root
from probant_core._scaffold.frameworks.common import HOST, PORT, App, has_file, read_text

_LOCKS = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json",),
}
# Only npm needs `--` before a script's arguments. pnpm would pass it on, and the server would ignore what follows.
_RUN_SCRIPT = {"npm": "npm run {} --", "pnpm": "pnpm run {}", "yarn": "yarn run {}", "bun": "bun run {}"}
_RUN_PROGRAM = {"npm": "npm exec --no --", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}
_SCRIPTS = ("dev", "start", "serve")
_READS_PORT = re.compile(r"\benv(\.|\[[\"'])PORT\b")
_FLAGS = r"(?: +-[^&|;<>\"']*)?"


def nextjs(folder: Path) -> App | None:
    if "next" not in _packages(folder):
        return None
    script = _script(folder, "next(?: dev)?")
    if not script and not any((folder / name).is_dir() for name in ("app", "pages", "src/app", "src/pages")):
        return None  # A library of components for Next.js.
    server = script or _program(folder, "next dev")
    return App("Next.js", f"{server} --hostname {HOST} --port {PORT}", start_timeout=120, install=_install(folder))


def vite(folder: Path) -> App | None:
    packages = _packages(folder)
    # Without a page of its own, Vite only builds a library, or the assets of another server.
    if "vite" not in packages or not (has_file(folder, "index.html", "src/index.html") or "@sveltejs/kit" in packages):
        return None
    server = _script(folder, "vite(?: dev| serve)?") or _program(folder, "vite")
    # BROWSER=none keeps a project that sets `open` from opening a window at every run.
    start = f"BROWSER=none {server} --host {HOST} --port {PORT} --strictPort"
    return App("Vite", start, start_timeout=60, install=_install(folder))


def server(folder: Path) -> App | None:
    """A Node server whose script names a file that takes its port from the environment."""
    scripts = _section(folder, "scripts")
    for name in _SCRIPTS:
        files = [folder / word for word in str(scripts.get(name)).split()]
        files += [file.with_name(f"{file.name}.js") for file in files if file.name]
        if any(_READS_PORT.search(read_text(file)) for file in files):
            run = _RUN_SCRIPT[_package_manager(folder)].format(name).removesuffix(" --")
            return App("a Node server", f"HOST={HOST} PORT={PORT} {run}", install=_install(folder))
    return None


def is_built_or_served(folder: Path) -> bool:
    """Whether its package.json suggests that the HTML files are not the app as they stand."""
    return bool(_section(folder, "dependencies") or _section(folder, "scripts").keys() & {"build", *_SCRIPTS})


def _script(folder: Path, server: str) -> str | None:
    """The project's own script, if it ends with the server, so that further flags reach the server."""
    scripts = _section(folder, "scripts")
    for name in _SCRIPTS:
        if re.fullmatch(rf"(?:.*&& *)?(?:cross-env +)?(?:\w+=\S* +)*{server}{_FLAGS}", str(scripts.get(name)).strip()):
            return _RUN_SCRIPT[_package_manager(folder)].format(name)
    return None


def _program(folder: Path, command: str) -> str:
    return f"{_RUN_PROGRAM[_package_manager(folder)]} {command}"


def _install(folder: Path) -> str:
    return f"{_package_manager(folder)} install"


def _package_manager(folder: Path) -> str:
    for each in folders_up_to_root(folder):
        if (declared := str(_package_json(each).get("packageManager")).partition("@")[0]) in _LOCKS:
            return declared
        for manager, locks in _LOCKS.items():
            if has_file(each, *locks):
                return manager
    return "npm"


def _packages(folder: Path) -> set[str]:
    return {*_section(folder, "dependencies"), *_section(folder, "devDependencies")}


def _section(folder: Path, key: str) -> dict[str, Any]:
    section = _package_json(folder).get(key)
    return section if isinstance(section, dict) else {}


def _package_json(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(read_text(folder / "package.json"))
    except (ValueError, RecursionError):
        return {}
    return manifest if isinstance(manifest, dict) else {}
