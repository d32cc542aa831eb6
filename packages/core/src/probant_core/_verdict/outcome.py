"""From the results of the checks to the outcome of the run."""

from collections.abc import Sequence

from probant_core._errors import BlockedError
from probant_core._schema.base import Source
from probant_core._schema.manifest import Blocker, Build, CheckResult, Outcome


def as_blocker(error: BlockedError) -> Blocker:
    """The error, as it is stored."""
    return Blocker(cause=error.cause, reason=error.reason, remedy=error.remedy, log=error.log)


def blocked(check_id: str, name: str, source: Source, blocker: Blocker) -> CheckResult:
    """The result of a claim that never began."""
    return CheckResult(
        id=check_id, kind="claim", name=name, status="blocked", reason=blocker.reason, blocker=blocker, source=source
    )


def of_repeats(results: Sequence[CheckResult], times: int) -> CheckResult:
    """One result for a claim that was run many times. Any failure fails it, and mixed results are flaky."""
    if times == 1:
        return results[0]
    failures = [result for result in results if result.status == "failed"]
    passes = sum(result.status == "passed" for result in results)
    shown, count = (failures or results[-1:])[0], f"failed {len(failures)} of {len(failures) + passes} runs"
    note = f"It {count}." if failures else f"It passed {passes} of {times} runs."
    update = {"notes": (*shown.notes, note), "duration_ms": sum(result.duration_ms for result in results)}
    flaky = {"flaky": True, "reason": f"{count}: {shown.reason}"} if failures and passes else {}
    return shown.model_copy(update=update | flaky)


def run_blocker(
    checks: Sequence[CheckResult], build: Build | None, *, strict: bool, whole: bool = True
) -> Blocker | None:
    """What keeps a run from passing, though none of its checks failed or was blocked. A shard may be empty."""
    statuses = {check.status for check in checks if check.selected}
    if build is not None and build.status == "mismatched":
        return Blocker(
            cause="commit_mismatch",
            reason=f"The app runs commit {build.commit!s:.7}, so the results are not about this checkout.",
            remedy="Check out the commit that it runs, or give --wait the time that a new deployment takes.",
        )
    if whole and statuses <= {"not_tested"}:
        return Blocker(
            cause="nothing_ran",
            reason="Nothing ran.",
            remedy="Select checks that run: claims with steps, or tests that are not skipped.",
        )
    if strict and "not_tested" in statuses:
        return Blocker(
            cause="not_tested",
            reason="A selected check was not tested, and --strict was given.",
            remedy="See why in the report, or drop --strict.",
        )
    return None


def outcome_of(checks: Sequence[CheckResult], blocker: Blocker | None) -> Outcome:
    """A failure outranks a block. `blocker` is at least what `run_blocker` found."""
    statuses = {check.status for check in checks}
    if "failed" in statuses:
        return "failed"
    return "passed" if blocker is None and "blocked" not in statuses else "blocked"
