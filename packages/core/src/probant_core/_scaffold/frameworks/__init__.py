"""Guesses how a project's app starts. It only reads files: none of the project's code is run."""

from probant_core._scaffold.frameworks.common import App
from probant_core._scaffold.frameworks.guess import find_apps

__all__ = ["App", "find_apps"]
