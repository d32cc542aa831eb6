"""Reads the guide. It ships inside the package, so it always describes the installed version."""

from importlib.resources import files


def guide() -> str:
    """The Markdown page that teaches a coding agent to write and run claims."""
    return files("probant_core._scaffold").joinpath("guide.md").read_text(encoding="utf-8")
