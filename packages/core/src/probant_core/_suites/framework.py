"""The interface to a project's test framework. A framework only reports: ids, verdicts and evidence are probant's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from probant_core._schema.suite_facts import TestCase
from probant_core._suites.config import SuiteConfig
from probant_core._suites.journal import Event, JournalReader
from probant_core._suites.launch import Launch


class TestFramework(ABC):
    """A project's own test framework. It leaves nothing in the project, and no process behind.

    It raises `UsageError` if it is not installed, if its config does not load, and for an unknown project.
    """

    def __init__(self, suite: SuiteConfig) -> None:
        self.suite = suite

    async def list_tests(self, *, filtered: bool) -> JournalReader:
        """Lists every test, or those that `grep` and `projects` let through. It may be called while `run` is going."""
        launch = Launch(self.suite, is_listing=True)
        await self._launch_tests(launch, None, filtered=filtered)
        return launch.journal

    async def run(self, only: Sequence[TestCase] | None, emit: Callable[[Event], None]) -> None:
        """Runs the tests in `only`, or else all that the filters let through, and emits events as they happen."""
        await self._launch_tests(Launch(self.suite, emit), only, filtered=True)

    @abstractmethod
    async def install_browsers(self) -> int:
        """Runs the project's own `playwright install`, and returns its exit code."""

    @abstractmethod
    async def _launch_tests(self, launch: Launch, only: Sequence[TestCase] | None, *, filtered: bool) -> None:
        """Lists or runs the tests, and adds an error to the journal if the framework did not reach its end."""
