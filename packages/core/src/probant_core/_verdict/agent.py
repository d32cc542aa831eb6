"""Sets what the evidence rules made of an agent check against what core saw meanwhile."""

from typing import Protocol

from probant_core._schema.manifest import Blocker, CheckResult, Status


class Concluded(Protocol):
    """As `ports.Conclusion`."""

    @property
    def status(self) -> Status: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def cause(self) -> str: ...
    @property
    def remedy(self) -> str: ...


def agent_verdict(seen: CheckResult, conclusion: Concluded) -> tuple[Status, str | None, Blocker | None]:
    """A fault fails the check whatever the model says. A check that was cut short is blocked, whatever it had shown."""
    if seen.status != "passed":
        return seen.status, seen.reason, seen.blocker
    if conclusion.status != "blocked":
        return conclusion.status, conclusion.reason, None
    reason = conclusion.reason or ""
    return "blocked", reason, Blocker(cause=conclusion.cause, reason=reason, remedy=conclusion.remedy)
