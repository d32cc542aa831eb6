"""What every report says about the run as a whole, worded once."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from probant_core._schema.agent import AgentDetail
from probant_core._schema.manifest import Blocker, CheckResult, Manifest, Status

STATUS_WORDS: Final[dict[Status, str]] = {
    "failed": "failed",
    "blocked": "blocked",
    "passed": "passed",
    "not_tested": "not tested",
}
"""In the order in which reports show them."""

_LONGEST_ONLY: Final = 500


@dataclass(frozen=True)
class BlockedGroup:
    """A blocker and the checks that it stopped. It stopped none if it only blocks the run."""

    blocker: Blocker
    checks: list[CheckResult]


def plural(count: int, noun: str) -> str:
    """Such as `1 step` or `1,200 steps`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(ms: int) -> str:
    """Such as `40 ms`, `2.1 s` or `3 min 5 s`."""
    if ms < 1000:
        return f"{ms} ms"
    if ms < 60_000:
        return f"{ms / 1000:.1f} s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    return f"{minutes} min {seconds} s"


def selected(manifest: Manifest, status: Status) -> list[CheckResult]:
    """The checks of one status that no filter left out."""
    return [check for check in manifest.checks if check.status == status and check.selected]


def worst_first(manifest: Manifest) -> list[CheckResult]:
    """The selected checks, by status and then as they were written."""
    return [check for status in STATUS_WORDS for check in selected(manifest, status)]


def counts(checks: Iterable[CheckResult]) -> str:
    """Such as `1 failed, 2 passed, 4 not selected`."""
    tally = Counter(STATUS_WORDS[check.status] if check.selected else "not selected" for check in checks)
    words = [*STATUS_WORDS.values(), "not selected"]
    return ", ".join(f"{tally[word]:,} {word}" for word in words if tally[word]) or "no checks"


def commit(manifest: Manifest) -> str | None:
    """Such as `commit 4f2a9c1 with uncommitted changes`."""
    if not (checkout := manifest.checkout):
        return None
    return f"commit {checkout.commit[:7]}{' with uncommitted changes' if checkout.dirty else ''}"


def build(manifest: Manifest) -> str | None:
    """Whether the target runs the checkout's commit, starting with `confirmed`, `mismatched` or `unknown`."""
    if not (manifest.target and (found := manifest.target.build)):
        return None
    if not found.commit:
        return f"{found.status}, the target names no commit"
    runs = f"{found.status}, the target {'is said to run' if found.source == 'flag' else 'runs'} {found.commit[:7]}"
    if found.status == "mismatched" and found.expected and found.expected[:7] != found.commit[:7]:
        return f"{runs}, not {found.expected[:7]}"
    return runs


def blocker_of(check: CheckResult) -> Blocker:
    """Why a blocked check is blocked, even if it has only a reason."""
    return check.blocker or Blocker(cause="blocked", reason=check.reason or "No reason was recorded.", remedy="")


def blocked_groups(manifest: Manifest) -> list[BlockedGroup]:
    """Each distinct blocker once, the run's own first. A check that a model worked on has a story of its own."""
    groups: dict[tuple[Blocker, str], list[CheckResult]] = {(manifest.blocker, ""): []} if manifest.blocker else {}
    for check in selected(manifest, "blocked"):
        groups.setdefault((blocker_of(check), check.id if attempt_of(check) else ""), []).append(check)
    return [BlockedGroup(blocker, checks) for (blocker, _), checks in groups.items()]


def attempt_of(check: CheckResult) -> AgentDetail | None:
    """What a model did in an agent check, if it got as far as a call."""
    return check.detail if isinstance(check.detail, AgentDetail) and check.detail.calls else None


def again(manifest: Manifest) -> str | None:
    """The command that repeats what failed or was blocked. It repeats everything if the list would be long."""
    if manifest.outcome == "passed" or any(map(_driven_by_caller, manifest.checks)):
        return None
    ids = [c.id for c in worst_first(manifest) if c.status in ("failed", "blocked") and _selectable(c)]
    only = ",".join(ids)
    is_everything = len(ids) > 1 and len(ids) == sum(map(_selectable, manifest.checks))
    if not ids or is_everything or len(only) > _LONGEST_ONLY:
        return manifest.command
    # The checks that went wrong need not be those that prove the change.
    return f"{manifest.command.replace(' --require-proof', '')} --only {only}"


def _driven_by_caller(check: CheckResult) -> bool:
    """No command can repeat what the caller's own model did."""
    return isinstance(check.detail, AgentDetail) and check.detail.model is None


def _selectable(check: CheckResult) -> bool:
    """A failed set-up or sign-in has an id that no claim can have, and that `--only` does not take."""
    return not check.id.startswith("_")
