"""Chooses the test framework for a project's tests."""

from probant_core._schema.suite import RunnerName
from probant_core._suites.framework import SuiteConfig, TestFramework
from probant_core._suites.playwright_runner.framework import PlaywrightFramework
from probant_core._suites.playwright_runner.project import config_in
from probant_core._suites.pytest_runner import PytestFramework, uses_pytest

_PYTEST_CONFIGS = (".ini", ".toml", ".cfg")


def choose_framework(suite: SuiteConfig, named: RunnerName | None) -> TestFramework:
    """The framework that the plan names, or else the one that the project has. Raises `UsageError` if it is missing."""
    if (named or _detect(suite)) == "playwright":
        return PlaywrightFramework(suite)
    return PytestFramework(suite)


def _detect(suite: SuiteConfig) -> RunnerName:
    if suite.config:
        return "pytest" if suite.config.suffix in _PYTEST_CONFIGS else "playwright"
    if config_in(suite.folder):
        return "playwright"
    return "pytest" if uses_pytest(suite.folder) else "playwright"
