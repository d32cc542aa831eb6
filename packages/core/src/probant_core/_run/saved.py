"""Runs that are on disk."""

from pathlib import Path

from probant_core import _evidence
from probant_core._errors import UsageError
from probant_core._plan import find_plan, project_root
from probant_core._run.inputs import own_runs
from probant_core._run.save import Run


def find_run(name: str | None = None, *, cwd: Path | None = None) -> Path:
    """The folder of the project's newest run, or of the one with this id, start of an id or path."""
    cwd = cwd or Path.cwd()
    return _evidence.find_run(_runs_of(cwd), str(cwd / name) if name and (cwd / name).exists() else name)


def list_runs(*, cwd: Path | None = None) -> list[Path]:
    """The folders of the project's runs, newest first."""
    return _evidence.list_runs(_runs_of(cwd or Path.cwd()))


def read_run(folder: Path) -> Run:
    """The run in this folder."""
    return Run(_evidence.read_manifest(folder), folder)


def _runs_of(cwd: Path) -> Path:
    if not cwd.is_dir():
        raise UsageError(f"There is no folder {cwd}. Check --cwd.")
    return own_runs(project_root(cwd, find_plan(cwd, None)))
