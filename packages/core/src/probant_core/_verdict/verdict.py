"""The verdict on one check."""

from dataclasses import dataclass
from typing import Self

from probant_core._schema.manifest import Blocker, Status


@dataclass(frozen=True)
class Verdict:
    """A check's status, and why it has it."""

    status: Status
    reason: str | None = None
    blocker: Blocker | None = None
    flaky: bool = False
    notes: tuple[str, ...] = ()
    """What a reviewer should know, though it decides nothing."""
    never_ran: bool = False
    """For a test of the suite: it was meant to run and did not, which blocks the run."""

    @classmethod
    def blocked(cls, blocker: Blocker) -> Self:
        """The verdict on a check that says nothing about the app."""
        return cls("blocked", blocker.reason, blocker)
