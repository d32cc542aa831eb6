"""Runs a project's pytest-playwright tests, in the project's own Python."""

from probant_core._suites.pytest_runner.framework import PytestFramework
from probant_core._suites.pytest_runner.project import uses_pytest

__all__ = ["PytestFramework", "uses_pytest"]
