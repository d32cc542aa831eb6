"""What runners and executions hand back, from which the manifest is built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from probant_core._schema.manifest import Blocker, Checkout, CheckResult, Shard, TargetInfo
from probant_core._visual import ClaimScreenshots


@dataclass(frozen=True)
class RunnerResults:
    """What the runner of one kind of check found."""

    checks: Sequence[CheckResult]
    """Every check of its kind, selected or not."""
    blocker: Blocker | None = None
    """What blocks the run as a whole."""
    warnings: Sequence[str] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    screenshots: Mapping[str, ClaimScreenshots] = field(default_factory=dict)
    """By claim id, for a visual comparison."""


@dataclass(frozen=True, kw_only=True)
class ExecutionResults:
    """What all the runners found on one side, the head or the base."""

    checks: Sequence[CheckResult]
    blocker: Blocker | None
    unreachable: Blocker | None
    """Why the app could not be started or reached."""
    target: TargetInfo | None
    checkout: Checkout | None
    shard: Shard | None
    warnings: Sequence[str]
    versions: Mapping[str, str]
    screenshots: Mapping[str, ClaimScreenshots]
