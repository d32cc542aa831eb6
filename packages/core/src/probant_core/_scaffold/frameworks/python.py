"""Django, Flask and FastAPI."""

import os
import re
import shlex
import sys
from pathlib import Path

from probant_core._scaffold.frameworks.app import HOST, PORT, App, has, text_of, workspace
from probant_core._scaffold.frameworks.entry import find_entry

SYSTEM_PYTHON = "python" if sys.platform == "win32" else "python3"

_RUNNERS = {"uv.lock": "uv run", "poetry.lock": "poetry run", "pdm.lock": "pdm run", "Pipfile": "pipenv run"}
_VENV_PYTHONS = [f"{venv}/{name}" for venv in (".venv", "venv", "env") for name in ("bin/python", "Scripts/python.exe")]


def django(folder: Path) -> App | None:
    if "django" not in text_of(folder / "manage.py").lower():
        return None
    return App("Django", f"{_python(folder)} manage.py runserver {HOST}:{PORT} --noreload")


def flask(folder: Path) -> App | None:
    if (entry := find_entry(folder, "Flask")) is None:
        return None
    home, module = entry.module(folder)
    path = "" if home == folder else f"PYTHONPATH={_word(home, folder)} "
    app = shlex.quote(f"{module}:{entry.name}")
    return App("Flask", f"{path}{_python(folder)} -m flask --app {app} run --host {HOST} --port {PORT} --no-reload")


def fastapi(folder: Path) -> App | None:
    if (entry := find_entry(folder, "FastAPI")) is None:
        return None
    home, module = entry.module(folder)
    app = shlex.quote(f"{module}:{entry.name}") + " --factory" * entry.is_factory
    path = "" if home == folder else f" --app-dir {_word(home, folder)}"
    start = f"{_python(folder)} -m uvicorn {app}{path} --host {HOST} --port {PORT}"
    has_home_or_no_schema = re.search(r"""\.(?:get|mount)\(\s*["']/["']|openapi_url""", text_of(entry.file))
    return App("FastAPI", start, api_only=not has_home_or_no_schema)


def _python(folder: Path) -> str:
    """A lock file comes before a virtual environment, since it also serves in a fresh checkout."""
    for each in workspace(folder):
        for lock, runner in _RUNNERS.items():
            if has(each, lock):
                return f"{runner} python"
        for program in _VENV_PYTHONS:
            if has(each, program):
                return _word(each / program, folder)
    return SYSTEM_PYTHON


def _word(path: Path, start: Path) -> str:
    return shlex.quote(Path(os.path.relpath(path, start)).as_posix())
