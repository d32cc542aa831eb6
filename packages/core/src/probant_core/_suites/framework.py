"""The interface to a project's test framework. A framework only reports: ids, verdicts and evidence are probant's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from probant_core._app import Address
from probant_core._schema.suite import RunnerName
from probant_core._schema.suite_facts import TestCase, TestError
from probant_core._suites.journal import Event


@dataclass(frozen=True, kw_only=True)
class SuiteConfig:
    """What to run and how. A framework is made from this alone, and raises `UsageError` if it is not installed."""

    folder: Path
    """Where to start the framework. It is absolute, as all the paths are."""
    config: Path | None
    grep: str | None
    projects: tuple[str, ...]
    address: Address
    """The base URL is `address.base`. Its query goes on the first visit of each context."""
    headers: Mapping[str, str] = field(repr=False)
    """For the address's origin only, with any `Authorization` that stands for a password in the URL."""
    environment: Mapping[str, str] = field(repr=False)
    """The framework's whole environment. `PROBANT_BASE_URL` and `KATALEPSIS_BASE_URL` are already in it."""
    scratch: Path
    """A private folder outside the project, which is removed after the run."""
    log: Path
    """The output of `install_browsers` and `run` is added to this file."""
    browser: Path | None
    """The Chromium to use if `PROBANT_BROWSER` names one."""
    headed: bool
    workers: int | None
    video: bool
    trace_all: bool
    """Keep the traces of passing tests too. Those of failures always are."""
    keep_all: bool
    """Keep the screenshots, videos and traces of passing tests too."""


@dataclass(frozen=True)
class TestList:
    """The tests that a framework found. With errors, such as a file that does not load, some or all are missing."""

    cases: tuple[TestCase, ...]
    errors: tuple[TestError, ...] = ()


class TestFramework(Protocol):
    """A project's own test framework. It leaves nothing in the project, and no process behind."""

    @property
    def name(self) -> RunnerName:
        """The value of a plan's `suite.runner` that chooses it."""

    @property
    def versions(self) -> Mapping[str, str]:
        """For the manifest, such as `{"@playwright/test": "1.45.0"}`. It is read after the run."""

    async def install_browsers(self) -> None:
        """Runs the project's own `playwright install`. Raises `BlockedError` if that fails."""

    async def list_tests(self, *, filtered: bool) -> TestList:
        """Every test, or those that `grep` and `projects` let through. It may be called while `run` is going.

        Raises `UsageError` for a config that does not load or an unknown project.
        """

    async def run(self, only: Sequence[TestCase] | None, emit: Callable[[Event], None]) -> None:
        """Runs the tests in `only`, or else all that the filters let through, and emits events as they happen.

        Raises `UsageError` as `list_tests` does. When cancelled, it still emits what finished: see `launch.follow`.
        """
