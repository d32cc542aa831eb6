"""Guesses how to start Django, Flask and FastAPI."""

import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from probant_core._git import folders_up_to_root
from probant_core._scaffold.frameworks.common import HOST, PORT, App, has_file, read_text, shell_path
from probant_core._scaffold.frameworks.entry import find_entry_point

SYSTEM_PYTHON = "python" if sys.platform == "win32" else "python3"

_TOOLS = {
    "uv.lock": ("uv", "uv sync"),
    "poetry.lock": ("poetry", "poetry install --no-root"),
    "pdm.lock": ("pdm", "pdm install"),
    "Pipfile": ("pipenv", "pipenv install"),
}
_VENV_PYTHONS = [f"{venv}/{name}" for venv in (".venv", "venv", "env") for name in ("bin/python", "Scripts/python.exe")]


def django(folder: Path) -> App | None:
    if "django" not in read_text(folder / "manage.py").lower():
        return None
    return _app("Django", folder, f"manage.py runserver {HOST}:{PORT} --noreload")


def flask(folder: Path) -> App | None:
    if (entry := find_entry_point(folder, "Flask")) is None:
        return None
    home, module = entry.module(folder)
    path = "" if home == folder else f"PYTHONPATH={shell_path(home, folder)} "
    app = shlex.quote(f"{module}:{entry.name}")
    found = _app("Flask", folder, f"-m flask --app {app} run --host {HOST} --port {PORT} --no-reload")
    return replace(found, start=path + found.start)


def fastapi(folder: Path) -> App | None:
    if (entry := find_entry_point(folder, "FastAPI")) is None:
        return None
    home, module = entry.module(folder)
    app = shlex.quote(f"{module}:{entry.name}") + (" --factory" if entry.is_factory else "")
    path = "" if home == folder else f" --app-dir {shell_path(home, folder)}"
    found = _app("FastAPI", folder, f"-m uvicorn {app}{path} --host {HOST} --port {PORT}")
    has_home_or_no_schema = re.search(r"""\.(?:get|mount)\(\s*["']/["']|openapi_url""", read_text(entry.file))
    return replace(found, api_only=not has_home_or_no_schema)


def _app(framework: str, folder: Path, arguments: str) -> App:
    """An app that the project's Python runs. A lock file comes first, since it also serves in a fresh checkout."""
    for each in folders_up_to_root(folder):
        for lock, (tool, install) in _TOOLS.items():
            if has_file(each, lock):
                return App(framework, f"{tool} run python {arguments}", install=install)
        for program in _VENV_PYTHONS:
            if has_file(each, program):
                python = each / program
                return App(framework, f"{shell_path(python, folder)} {arguments}", venv=python.parents[1])
    return App(framework, f"{SYSTEM_PYTHON} {arguments}")
