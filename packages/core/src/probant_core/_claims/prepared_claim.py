"""A claim that is ready to run: its steps in order, and the browser state that they start from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from probant_core._plan import Claim, Plan
from probant_core._schema.base import Source
from probant_core._schema.browser import BrowserSettings
from probant_core._schema.check_facts import Phase
from probant_core._schema.sign_in import SignIn
from probant_core._schema.viewport import Screen
from probant_core._steps.base import PlacedStep, Step


@dataclass(frozen=True)
class StartState:
    """What the setup and the sign-ins hand to a check."""

    sign_in: SignIn = field(default_factory=SignIn)
    """For the first browser context."""
    users: Mapping[str, SignIn] = field(default_factory=dict)
    """For each named user that the check switches to."""
    captured: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class CheckSettings:
    """How a check's pages are opened and its steps are timed."""

    screen: Screen
    browser: BrowserSettings
    timeout: float
    allow: tuple[str, ...]
    trace: bool
    mocks_requests: bool


def check_settings(source: Plan | Claim, steps: Iterable[PlacedStep], *, trace: bool) -> CheckSettings:
    """The settings of a claim, or the plan's own for steps that belong to no claim."""
    mocks_requests = any(placed.step.mocks_requests for placed in steps)
    return CheckSettings(source.screen, source.browser, source.timeout, source.allow, trace, mocks_requests)


@dataclass(frozen=True)
class PreparedStep:
    """A step with its number."""

    step: Step
    source: Source
    phase: Phase
    number: int


def number_steps(steps: Iterable[PlacedStep], phase: Phase = "claim") -> tuple[PreparedStep, ...]:
    """The steps, numbered from 1."""
    return tuple(PreparedStep(placed.step, placed.source, phase, number) for number, placed in enumerate(steps, 1))


@dataclass(frozen=True)
class PreparedClaim:
    """The steps of a claim, the setup or a sign-in, and all that they start with."""

    id: str
    steps: tuple[PreparedStep, ...]
    settings: CheckSettings
    start: StartState


def prepare_claim(claim: Claim, plan: Plan, start: StartState, *, trace: bool) -> PreparedClaim:
    """The claim, after the plan's `before_each`."""
    steps = number_steps(plan.before_each, "before_each") + number_steps(claim.steps)
    return PreparedClaim(claim.id, steps, check_settings(claim, plan.before_each + claim.steps, trace=trace), start)
