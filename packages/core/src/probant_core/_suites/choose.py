"""Which runner a project's tests need."""

from probant_core._schema.suite import RunnerName
from probant_core._suites.playwright_runner.project import config_in
from probant_core._suites.playwright_runner.runner import PlaywrightRunner
from probant_core._suites.runner import Runner, Suite

_PYTEST_CONFIGS = (".ini", ".toml", ".cfg")


def runner_for(suite: Suite, named: RunnerName | None) -> Runner:
    """The one that the plan names, or else the one that the project has. Raises `UsageError` if it is not there."""
    if (named or _detect(suite)) == "playwright":
        return PlaywrightRunner(suite)
    from probant_core._suites.pytest_runner import PytestRunner

    return PytestRunner(suite)


def _detect(suite: Suite) -> RunnerName:
    if suite.config:
        return "pytest" if suite.config.suffix in _PYTEST_CONFIGS else "playwright"
    if config_in(suite.folder):
        return "playwright"
    from probant_core._suites.pytest_runner import uses_pytest

    return "pytest" if uses_pytest(suite.folder) else "playwright"
