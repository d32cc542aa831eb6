"""Where a project keeps its runs, and how a path is shown to the user."""

from pathlib import Path


def project_runs(root: Path) -> Path:
    """The folder in which a project keeps its runs."""
    return root / ".probant" / "runs"


def display_path(path: Path, start: Path | None = None) -> str:
    """The path from `start`, by default the working folder, if it lies within that; otherwise the whole path."""
    path = path.resolve()
    start = (start or Path.cwd()).resolve()
    return (path.relative_to(start) if path.is_relative_to(start) else path).as_posix()
