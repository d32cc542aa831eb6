"""Runs a project's pytest-playwright tests, in the project's own Python."""

from probant_core._suites.pytest_runner.project import uses_pytest
from probant_core._suites.pytest_runner.runner import PytestRunner

__all__ = ["PytestRunner", "uses_pytest"]
