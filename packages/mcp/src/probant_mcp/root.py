"""The folder that no path may leave."""

import os
from pathlib import Path

import probant_core
from probant_core import UsageError, members


class Root:
    """The server's root folder, and the checks that keep paths inside it. Links are followed first."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def require_inside(self, path: Path, what: str) -> Path:
        """Returns the path joined to the root, or raises `UsageError`, which calls it `what`."""
        try:
            real = Path(os.path.realpath(self.path / path))
            real.exists()
        except (OSError, ValueError):
            raise UsageError(f"{what} cannot be a path. Pass one that is relative to the root.") from None
        if not real.is_relative_to(self.path):
            raise UsageError(f"{what} leads outside the root. Pass a path within it, or restart with a wider --root.")
        return self.path / path

    def project(self, cwd: Path | None, plan: Path | None = None) -> Path:
        """The folder to work in, once all that its plan reads is known to be within the root."""
        folder = self.require_inside(cwd or Path(), "cwd").resolve()
        if not folder.is_dir():
            raise UsageError(f"There is no folder {folder}. Pass cwd as a folder from the root, or leave it out.")
        if plan is not None:
            self.require_inside(folder / plan, "plan_path")
        members.confine(self.path, folder, plan)
        return folder

    def run(self, cwd: Path | None, name: str | None) -> "probant_core.Run":
        """The newest run, or the one with this id or path. A report's `evidence:` line will do as a path."""
        folder = self.project(cwd)
        if name:
            name = name.removesuffix("report.html")
            self.require_inside(folder / name, "run")
        found = self.require_inside(members.find_run(name, cwd=folder), "The run's folder")
        self.require_inside(found / "manifest.json", "The run's manifest")
        return probant_core.read_run(found)

    def shorten(self, text: str) -> str:
        """The text with its paths given from the root."""
        return text.replace(f"{self.path}{os.sep}", "") if self.path.name else text
