"""Finds a saved run, and gives one of its checks in full."""

import os
from pathlib import Path

from probant_core import _evidence
from probant_core._errors import UsageError
from probant_core._evidence import MANIFEST
from probant_core._paths import display_path, project_runs
from probant_core._plan import find_plan, project_root
from probant_core._saved.run import Run


def find_run(name: str | None = None, *, cwd: Path | None = None) -> Path:
    """The folder of the project's newest run, or of the one with this id, start of an id or path."""
    cwd = cwd or Path.cwd()
    # Path's own tests raise for a private folder or an overlong name.
    if name and os.path.isfile(cwd / name / MANIFEST):  # noqa: PTH113
        return cwd / name
    return _evidence.find_run(runs_of(cwd), str(cwd / name) if name and os.path.exists(cwd / name) else name)  # noqa: PTH110


def runs_of(cwd: Path) -> Path:
    """The folder in which the project keeps its runs."""
    if not cwd.is_dir():
        raise UsageError(f"There is no folder {cwd}. Check --cwd.")
    return project_runs(project_root(cwd, find_plan(cwd, None)))


def check_report(run: Run, check: str | None = None) -> str:
    """One check in full, in under 7,000 bytes: the one with this id or name, or else the one that did worst."""
    from probant_core._render.full import full_report
    from probant_core._saved.frames import find_check

    return full_report(find_check(run.manifest, check), display_path(run.folder) if run.folder else None)


def check_frames(run: Run, check: str | None = None, numbers: tuple[int, ...] = ()) -> list[tuple[str, Path]]:
    """Captions and files of a check's frames: by step, attempt or assertion, or else those that explain its result."""
    from probant_core._saved.frames import find_check, frames_of

    return frames_of(find_check(run.manifest, check), numbers, run.folder) if run.folder else []
