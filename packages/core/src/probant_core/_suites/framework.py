"""What probant asks of a test runner, which only observes: ids, verdicts and evidence come from what it tells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from probant_core._app import Address
from probant_core._schema.suite import RunnerName
from probant_core._schema.suite_facts import Attempt, TestCase, TestError
from probant_core._verdict.suite import OTHER_BROWSER as OTHER_BROWSER


@dataclass(frozen=True, kw_only=True)
class SuiteConfig:
    """What to run and how. A runner is made from this alone, and raises `UsageError` if it is not installed."""

    folder: Path
    """Where to start the runner. It is absolute, as all the paths are."""
    config: Path | None
    grep: str | None
    projects: tuple[str, ...]
    address: Address
    """The base URL is `address.base`. Its query goes on the first visit of each context."""
    headers: Mapping[str, str] = field(repr=False)
    """For the address's origin only, with any `Authorization` that stands for a password in the URL."""
    environment: Mapping[str, str] = field(repr=False)
    """The runner's whole environment. `PROBANT_BASE_URL` and `KATALEPSIS_BASE_URL` are already in it."""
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
    """The tests that there are. With errors, such as a test file that does not load, some or all are missing."""

    cases: tuple[TestCase, ...]
    errors: tuple[TestError, ...] = ()


@dataclass(frozen=True)
class RunPlanned:
    """The tests that this run means to run, told once before the first begins."""

    cases: tuple[TestCase, ...]
    complete: bool = True
    """False if something besides the filters, such as `test.only`, may have left tests out."""
    workers: int = 1


@dataclass(frozen=True)
class AttemptStarted:
    """An attempt began."""

    case: TestCase


@dataclass(frozen=True)
class AttemptEnded:
    """An attempt ended. Its files are whole, and stay where they are until the run is over."""

    case: TestCase
    attempt: Attempt
    last: bool = True
    """False if a retry is expected."""
    crashed: bool = False
    """A browser, a page's process or Playwright's driver went down meanwhile."""


@dataclass(frozen=True)
class SuiteError:
    """Something outside any test went wrong, which blocks the run. That no test matched is not told this way."""

    error: TestError


@dataclass(frozen=True)
class Secret:
    """A request carried this `Authorization` header, or a cookie with this value."""

    kind: Literal["authorization", "cookie"]
    value: str = field(repr=False)


@dataclass(frozen=True)
class SuiteWarning:
    """A sentence for the report's warnings."""

    text: str


Event = RunPlanned | AttemptStarted | AttemptEnded | SuiteError | Secret | SuiteWarning


class TestFramework(Protocol):
    """A project's own test runner. It leaves nothing in the project, and no process behind."""

    @property
    def name(self) -> RunnerName:
        """As a plan's `suite.runner` has it."""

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
        """Runs the listed tests in `only`, or else all that the filters let through, and tells as things happen.

        Raises `UsageError` as `list` does. When cancelled, it still tells what finished: see `journal.follow`.
        """
