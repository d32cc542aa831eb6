"""A claim, the set-up or a sign-in, in the one form that the runner takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from probant_core._schema.base import Source
from probant_core._schema.browser import BrowserSettings
from probant_core._schema.sign_in import SignIn
from probant_core._schema.viewport import Screen
from probant_core._steps.base import PlacedStep, Step

Phase = Literal["before_each", "claim"]


@dataclass(frozen=True)
class PreparedStep:
    """A step, and where it stands."""

    step: Step
    source: Source
    phase: Phase
    number: int


def lines_of(steps: Iterable[PlacedStep], phase: Phase = "claim") -> list[PreparedStep]:
    """The steps, numbered from 1."""
    return [PreparedStep(placed.step, placed.source, phase, number) for number, placed in enumerate(steps, 1)]


@dataclass(frozen=True)
class PreparedClaim:
    """Steps, and all that they start with."""

    id: str
    name: str
    source: Source
    lines: list[PreparedStep]
    """An agent check adds to them as it goes."""
    screen: Screen
    timeout: float
    allow: tuple[str, ...]
    browser: BrowserSettings = field(default_factory=BrowserSettings)
    trace: bool = False
    sign_in: SignIn = field(default_factory=SignIn)
    users: Mapping[str, SignIn] = field(default_factory=dict)
    captured: Mapping[str, str] = field(default_factory=dict)
