"""Django, Flask and FastAPI."""

import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from probant_core._scaffold.frameworks.app import HOST, PORT, App, has, shell_path, text_of, workspace
from probant_core._scaffold.frameworks.entry import find_entry

SYSTEM_PYTHON = "python" if sys.platform == "win32" else "python3"

_TOOLS = {
    "uv.lock": ("uv", "uv sync"),
    "poetry.lock": ("poetry", "poetry install --no-root"),
    "pdm.lock": ("pdm", "pdm install"),
    "Pipfile": ("pipenv", "pipenv install"),
}
_VENV_PYTHONS = [f"{venv}/{name}" for venv in (".venv", "venv", "env") for name in ("bin/python", "Scripts/python.exe")]


def django(folder: Path) -> App | None:
    if "django" not in text_of(folder / "manage.py").lower():
        return None
    return _app("Django", folder, f"manage.py runserver {HOST}:{PORT} --noreload")


def flask(folder: Path) -> App | None:
    if (entry := find_entry(folder, "Flask")) is None:
        return None
    home, module = entry.module(folder)
    path = "" if home == folder else f"PYTHONPATH={shell_path(home, folder)} "
    app = shlex.quote(f"{module}:{entry.name}")
    found = _app("Flask", folder, f"-m flask --app {app} run --host {HOST} --port {PORT} --no-reload")
    return replace(found, start=path + found.start)


def fastapi(folder: Path) -> App | None:
    if (entry := find_entry(folder, "FastAPI")) is None:
        return None
    home, module = entry.module(folder)
    app = shlex.quote(f"{module}:{entry.name}") + " --factory" * entry.is_factory
    path = "" if home == folder else f" --app-dir {shell_path(home, folder)}"
    found = _app("FastAPI", folder, f"-m uvicorn {app}{path} --host {HOST} --port {PORT}")
    has_home_or_no_schema = re.search(r"""\.(?:get|mount)\(\s*["']/["']|openapi_url""", text_of(entry.file))
    return replace(found, api_only=not has_home_or_no_schema)


def _app(framework: str, folder: Path, arguments: str) -> App:
    """An app that the project's Python runs. A lock file comes first, since it also serves in a fresh checkout."""
    for each in workspace(folder):
        for lock, (tool, install) in _TOOLS.items():
            if has(each, lock):
                return App(framework, f"{tool} run python {arguments}", install=install)
        for program in _VENV_PYTHONS:
            if has(each, program):
                return App(
                    framework, f"{shell_path(each / program, folder)} {arguments}", venv=(each / program).parents[1]
                )
    return App(framework, f"{SYSTEM_PYTHON} {arguments}")
