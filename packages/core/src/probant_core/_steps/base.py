"""What a step is, and what it may ask of the runner.

A step is defined once: validation, the JSON Schema and the reference all read its class. Settling,
retries, frames and redaction belong to the runner.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

from pydantic import Field

from probant_core._schema.base import Source, Written, shorten
from probant_core._schema.fields import StepSeconds
from probant_core._schema.manifest import Mismatch, Transcript

if TYPE_CHECKING:
    from probant_core._browser.user_session import UserSession

Seen = TypeVar("Seen")


@dataclass(frozen=True)
class Answer:
    """The response to an `http` step. Header names are in lower case."""

    status: int
    reason: str
    headers: Mapping[str, str]
    text: str
    cut: bool = False


class StepContext(Protocol):
    """A claim in progress, as its steps see it."""

    root: Path
    last_output: str | None
    last_answer: Answer | None

    @property
    def session(self) -> UserSession:
        """The current user's current page."""

    def url(self, path: str) -> str:
        """The address of a path of the app."""

    async def visit(self, path: str, timeout: float) -> None:
        """Opens a path of the app in the tab."""

    async def become(self, user: str) -> None:
        """Switches to a named user's own browser context."""

    async def send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        follow: Container[int],
        timeout: float,
    ) -> Answer:
        """Makes a request with the current user's cookies, following the redirects that have these statuses."""

    def at_end(self, judge: Callable[[], Mismatch | None]) -> None:
        """Leaves a part of the running step's verdict until the page has settled for the last time."""

    async def pause(self, seconds: float) -> None:
        """Sleeps. Steps leave that to the scene, so that reading a plan need not import asyncio."""

    async def settle(self) -> None:
        """Waits for what the last action set off, if there is a page."""

    async def shell(self, run: str, stdin: str | None, timeout: float, read: Callable[[bytes], None]) -> int | None:
        """Runs a command and gives its exit code, or None if it outlasts the time-out."""

    async def cookies(self) -> dict[str, str]:
        """The current user's cookies, by name."""

    def remember(self, name: str, value: str, *, secret: bool) -> None:
        """Makes `${name}` stand for the value in later steps."""

    def transcribe(self, transcript: Transcript) -> None:
        """Keeps what the running step sent and got back."""


class Step(Written):
    """One line of a claim."""

    key: ClassVar[str]
    example: ClassVar[str]
    """A whole step as a plan would hold it, for error messages and the reference."""
    main: ClassVar[str | None] = None
    """The field that a lone scalar or list fills."""
    is_check: ClassVar[bool] = False
    own_timeout: ClassVar[float | None] = None
    """Seconds for a step that the plan's and the claim's `timeout` do not shorten."""

    timeout: StepSeconds | None = Field(None, description="Seconds that this step may take.")

    @property
    def uses_page(self) -> bool:
        """Whether it needs a browser."""
        return True

    def describe(self) -> str:
        """The step on one line, with `${NAME}` as written."""
        given = self.model_dump(mode="json", by_alias=True, exclude_unset=True)
        if self.main is not None and len(given) == 1 and self.main in self.model_fields_set:
            (value,) = given.values()
            return self.key if value is True else shorten(f"{self.key} {_flow(value, alone=True)}", 200)
        given = dict(sorted(given.items(), key=lambda field: field[0] in ("timeout", "retry")))
        return shorten(f"{self.key} {_flow(given)}", 200)


class Command(Step):
    """A step that is done once."""

    async def perform(self, context: StepContext, timeout: float) -> None:
        """Does it, or raises `StepFailedError`."""
        raise NotImplementedError


class BrowserlessStep(Command):
    """A deed that needs no browser."""

    @property
    def uses_page(self) -> bool:
        return False


class Action(Command):
    """A deed of the user's, which first waits for the page to settle."""

    types: ClassVar[bool] = False
    """Whether it enters text, which pages often save after a pause."""
    navigates: ClassVar[bool] = False


class Check(Step, Generic[Seen]):
    """A step that looks at the page until it is satisfied or out of time."""

    is_check: ClassVar[bool] = True
    reads_page: ClassVar[bool] = True
    """Whether an error page makes it meaningless."""

    @property
    def negative(self) -> bool:
        """Whether it holds when something is absent, and so must not look too early."""
        return False

    @property
    def subject(self) -> object:
        """Equal for a positive and a negative check about the same thing."""
        return None

    async def observe(self, context: StepContext) -> Seen:
        """Takes one look."""
        raise NotImplementedError

    def judge(self, seen: Seen) -> Mismatch | None:
        """What is wrong with that look, if anything."""
        raise NotImplementedError

    async def missed(self, context: StepContext) -> None:
        """Called between looks."""

    def held(self, context: StepContext) -> None:
        """Called once it is satisfied."""

    async def near(self, context: StepContext) -> tuple[str, ...]:
        """After a failure: what on the page comes close."""
        return ()


@dataclass(frozen=True)
class PlacedStep:
    """A step and the line that holds it."""

    step: Step
    source: Source


def _flow(value: Any, *, alone: bool = False) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, str) and re.fullmatch(r"/\S*" if alone else r"[\w/.][^,:{}\[\]#\"\n]*(?<! )", value):
        return value
    return json.dumps(value, ensure_ascii=False)
