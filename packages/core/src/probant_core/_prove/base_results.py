"""Sets the base's results beside the head's."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from probant_core._app import Address
from probant_core._app.build import same_commit
from probant_core._config.run_config import RunConfig
from probant_core._evidence import Spool
from probant_core._prove.base_config import leads_to_head
from probant_core._redaction import Redactor
from probant_core._runtime.results import ExecutionResults
from probant_core._schema.base import tail
from probant_core._schema.manifest import Against, BaseResult, Blocker, CheckResult, ClaimDetail, Status, StepResult
from probant_core._schema.suite import SuiteDetail
from probant_core._steps import STEPS
from probant_core._verdict.change import label, only_missing
from probant_core._visual import ClaimScreenshots

_LOG_SHOWN = 2000
_ALL_FAILED = (
    "Every check failed on the base, old claims too. If it only lacks packages, data or an .env file, "
    "that proves nothing: read why they failed, and fix `prepare:`."
)


@dataclass(frozen=True, kw_only=True)
class BaseFindings:
    """What the base's run came to. The base is a `ref` and its `commit`, or an app at an `address`."""

    ref: str | None
    commit: str | None
    address: Address | None
    results: ExecutionResults | None
    """None if its checks never began."""
    blocker: Blocker | None
    spool: Spool
    skipped: Mapping[str, str]
    """Why a claim was not run there, by its id."""
    new_claims: Container[str]


@dataclass(frozen=True)
class BaseComparison:
    """What the manifest says of the base."""

    against: Against
    results: Mapping[str, BaseResult]
    """By the id of the head's check."""
    warnings: Sequence[str]
    screenshots: Mapping[str, ClaimScreenshots]


def compare_results(
    config: RunConfig, head: ExecutionResults, base: BaseFindings, spool: Spool, redactor: Redactor
) -> BaseComparison:
    """The base's result for each of the head's checks. The base's frames and logs are copied to the head's spool."""
    blocker = _with_prepare_remedy(base.blocker, config)
    base_checks: dict[str, CheckResult] = {}
    if base.results and (unfair := _failed_setup(base.results) or _same_build(head, base.results)):
        blocker = unfair
    elif base.results:
        base_checks = {check.id: check for check in base.results.checks if check.selected}
    for entry in base.spool.files():
        if entry.check_id is None:
            spool.adopt(None, f"base-{entry.path.rpartition('/')[2]}", entry)

    def result_for(check: CheckResult) -> BaseResult:
        new = check.id in base.new_claims
        if (on_base := base_checks.get(check.id)) is None:
            status, reason = _why_not_run(check, base.skipped.get(check.id), blocker)
            return BaseResult(status=status, reason=reason, new=new)
        if base.address and _went_to_head(on_base, config.app.address, base.address):
            return BaseResult(status="blocked", reason="It went to the head's address.", new=new)
        return _with_evidence(on_base, base.spool, spool, redactor, new=new)

    kinds = ("claim", "test") if base.address else ("claim",)
    results = {c.id: result_for(c) for c in head.checks if c.kind in kinds and c.selected and c.setup is None}
    against = Against(ref=base.ref, commit=base.commit, url=base.address and base.address.base, blocker=blocker)
    screenshots = base.results.screenshots if base.results else {}
    return BaseComparison(against, results, _warnings(head, results, against), screenshots)


def _with_prepare_remedy(blocker: Blocker | None, config: RunConfig) -> Blocker | None:
    if blocker is None or blocker.cause not in ("start_failed", "start_timeout") or config.plan.prepare:
        return blocker
    remedy = "The base has only what git tracks: add `prepare:` to the plan, to install or copy the rest."
    return Blocker(cause=blocker.cause, reason=blocker.reason, remedy=remedy, log=blocker.log)


def _failed_setup(base: ExecutionResults) -> Blocker | None:
    """The blocker for a setup that failed on the base. Even a fresh claim may need the data that it adds."""
    for check in base.checks:
        if check.setup == "plan" and isinstance(check.detail, ClaimDetail):
            step = _failed_call(check)
            return Blocker(
                cause="setup_failed",
                reason=f"The plan's setup failed on the base: {check.reason}",
                remedy="Have `setup` work on both sides, or bring what it needs with `prepare:`.",
                log=tail(step.transcript.output if step and step.transcript else check.detail.app_log, _LOG_SHOWN),
            )
    return None


def _same_build(head: ExecutionResults, base: ExecutionResults) -> Blocker | None:
    """The blocker for two deployments that report one commit."""
    ours, theirs = _deployed_commit(head), _deployed_commit(base)
    if not (ours and theirs and same_commit(ours, theirs)):
        return None
    reason = f"The base and the head both run commit {ours:.7}."
    return Blocker(cause="same_build", reason=reason, remedy="Give --against a deployment that lacks the change.")


def _deployed_commit(results: ExecutionResults) -> str | None:
    target = results.target
    return target.build.commit if target and target.build and not target.started else None


def _went_to_head(check: CheckResult, head: Address | None, base: Address) -> bool:
    """Whether the base's run of it ended up at the head's app, by a redirect or an address in a test."""
    if isinstance(check.detail, SuiteDetail):
        return any(leads_to_head(origin, head, base) for origin in check.detail.origins)
    return isinstance(check.detail, ClaimDetail) and leads_to_head(check.detail.url or "", head, base)


def _why_not_run(check: CheckResult, skipped: str | None, blocker: Blocker | None) -> tuple[Status, str]:
    if skipped:
        return "not_tested", skipped
    if check.status in ("passed", "failed") and blocker:
        return "blocked", blocker.reason
    return "not_tested", "It was not run on the base."


def _with_evidence(check: CheckResult, base_spool: Spool, spool: Spool, redactor: Redactor, *, new: bool) -> BaseResult:
    """The result of a check that ran on the base, with its last frame and its log."""
    step = _failed_call(check)
    frame = None
    if step and step.transcript:
        from probant_core._render.terminal import terminal_frame

        frame = spool.put(check.id, "base.png", "frame", terminal_frame(redactor.record(step.transcript), step.kind))
    elif entry := base_spool.find(check.frame):
        frame = spool.adopt(check.id, f"base{entry.file.suffix}", entry)
    if check.status != "passed" and isinstance(check.detail, ClaimDetail) and check.detail.app_log:
        spool.put(check.id, "base-app.log", "log", check.detail.app_log)
    command = step.transcript if step and STEPS[step.kind].runs_command else None
    never_began = any(each.status == "failed" and each.phase == "before_each" for each in _steps(check))
    return BaseResult(
        status="blocked" if never_began else check.status,
        reason=check.reason,
        output=command.output if command else "",
        frame=frame,
        new=new,
        only_missing=command is not None and only_missing(command),
    )


def _steps(check: CheckResult) -> Sequence[StepResult]:
    return check.detail.steps if isinstance(check.detail, ClaimDetail) else ()


def _failed_call(check: CheckResult) -> StepResult | None:
    """The `cmd` or `http` step that it failed at."""
    return next((step for step in _steps(check) if step.status == "failed" and step.transcript), None)


def _warnings(head: ExecutionResults, results: Mapping[str, BaseResult], against: Against) -> list[str]:
    if head.checkout and head.checkout.commit == against.commit and not head.checkout.dirty:
        return [
            f"The base is this very commit, so there is no change to prove. Give --against a ref before {against.ref}."
        ]
    changes = {check.id: label(results[check.id].status, check.status) for check in head.checks if check.id in results}
    judged = [results[check_id] for check_id, change in changes.items() if change != "unknown"]
    old_claims = [result for result in judged if not result.new]
    all_failed = len(old_claims) > 1 and all(result.status == "failed" for result in judged)
    return [_ALL_FAILED] if all_failed and against.commit and "proves" in changes.values() else []
