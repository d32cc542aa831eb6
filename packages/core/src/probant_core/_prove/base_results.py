"""Sets the base's results beside the head's."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace

from probant_core._app.build import same_commit
from probant_core._evidence import Spool
from probant_core._redaction import Redactor
from probant_core._schema.base import tail
from probant_core._schema.manifest import Against, BaseResult, Blocker, CheckResult, ClaimDetail, Manifest, StepResult
from probant_core._schema.suite import SuiteDetail
from probant_core._steps.shell import Cmd
from probant_core._verdict.change import label, only_missing

_QUOTED = 2000
_ALL_FAILED = (
    "Every check failed on the base, old claims too. If it only lacks packages, data or an .env file, "
    "that proves nothing: read why they failed, and fix `prepare:`."
)


@dataclass(frozen=True)
class Findings:
    """What the base's run came to."""

    against: Against
    manifest: Manifest | None
    """None if it never began."""
    spool: Spool
    skipped: Mapping[str, str]
    """Why a claim was not run there."""
    new: Container[str]
    is_heads: Callable[[str], bool]
    """Whether a URL leads to the head's app."""


def labelled(head: Manifest, base: Findings, spool: Spool, redactor: Redactor) -> Manifest:
    """The head's manifest with its labels, and with the base's frames and logs in its spool."""
    if base.manifest and (flaw := _failed_setup(base.manifest) or _same_build(head, base.manifest)):
        base = replace(base, against=base.against.model_copy(update={"blocker": flaw}), manifest=None)
    for entry in base.spool.files():
        if entry.check_id is None:
            spool.adopt(None, f"base-{entry.path.rpartition('/')[2]}", entry)
    kinds = ("claim", "test") if base.against.url else ("claim",)
    theirs = {check.id: check for check in base.manifest.checks if check.selected} if base.manifest else {}

    def beside(check: CheckResult) -> CheckResult:
        if check.kind not in kinds or not check.selected or check.id.startswith("_"):
            return check
        other = theirs.get(check.id)
        if other is None or _strayed(other, base):
            result = _untried(check, other, base)
        else:
            result = _tried(other, base.spool, spool, redactor)
        result = result.model_copy(update={"new": check.id in base.new})
        return check.model_copy(update={"base": result, "change": label(result.status, check.status)})

    checks = tuple(map(beside, head.checks))
    warnings = (*head.warnings, *_warnings(head, checks, base.against))
    return head.model_copy(update={"checks": checks, "against": base.against, "warnings": warnings})


def _failed_setup(base: Manifest) -> Blocker | None:
    """Even a fresh claim may rest on what the set-up puts in place."""
    for check in base.checks:
        if check.id == "_setup" and isinstance(check.detail, ClaimDetail):
            step = _failed_command(check)
            return Blocker(
                cause="setup_failed",
                reason=f"The plan's setup failed on the base: {check.reason}",
                remedy="Have `setup` work on both sides, or bring what it needs with `prepare:`.",
                log=tail(step.transcript.output if step and step.transcript else check.detail.app_log, _QUOTED),
            )
    return None


def _same_build(head: Manifest, base: Manifest) -> Blocker | None:
    ours, theirs = (m.target.build.commit if m.target and m.target.build else None for m in (head, base))
    deployed = not any(manifest.target and manifest.target.started for manifest in (head, base))
    if not (deployed and ours and theirs and same_commit(ours, theirs)):
        return None
    reason = f"The base and the head both run commit {ours:.7}."
    return Blocker(cause="same_build", reason=reason, remedy="Give --against a deployment that lacks the change.")


def _strayed(check: CheckResult, base: Findings) -> bool:
    """Whether the base's run of it ended up at the head's app, by a redirect or an address in a test."""
    if isinstance(check.detail, SuiteDetail):
        return any(map(base.is_heads, check.detail.origins))
    return isinstance(check.detail, ClaimDetail) and base.is_heads(check.detail.url or "")


def _untried(check: CheckResult, strayed: CheckResult | None, base: Findings) -> BaseResult:
    if strayed:
        return BaseResult(status="blocked", reason="It went to the head's address.")
    if check.id in base.skipped:
        return BaseResult(status="not_tested", reason=base.skipped[check.id])
    if check.status in ("passed", "failed") and base.against.blocker:
        return BaseResult(status="blocked", reason=base.against.blocker.reason)
    return BaseResult(status="not_tested", reason="It was not run on the base.")


def _tried(check: CheckResult, theirs: Spool, spool: Spool, redactor: Redactor) -> BaseResult:
    step = _failed_command(check)
    command = step.transcript if step else None
    frame = None
    if command:
        from probant_core._render.terminal import terminal_frame

        frame = spool.put(check.id, "base.png", "frame", terminal_frame(redactor.record(command)))
    elif entry := theirs.find(check.frame):
        frame = spool.adopt(check.id, f"base{entry.file.suffix}", entry)
    if check.status != "passed" and isinstance(check.detail, ClaimDetail) and check.detail.app_log:
        spool.put(check.id, "base-app.log", "log", check.detail.app_log)
    is_cmd = step is not None and step.text.startswith(f"{Cmd.key} ")
    steps = check.detail.steps if isinstance(check.detail, ClaimDetail) else ()
    never_began = any(each.status == "failed" and each.phase == "before_each" for each in steps)
    return BaseResult(
        status="blocked" if never_began else check.status,
        reason=check.reason,
        output=command.output if command and is_cmd else "",
        frame=frame,
        only_missing=bool(command and is_cmd and only_missing(command)),
    )


def _failed_command(check: CheckResult) -> StepResult | None:
    """The `cmd` or `http` step that it failed at."""
    steps = check.detail.steps if isinstance(check.detail, ClaimDetail) else ()
    return next((step for step in steps if step.status == "failed" and step.transcript), None)


def _warnings(head: Manifest, checks: tuple[CheckResult, ...], against: Against) -> list[str]:
    if head.checkout and head.checkout.commit == against.commit and not head.checkout.dirty:
        return [
            f"The base is this very commit, so there is no change to prove. Give --against a ref before {against.ref}."
        ]
    judged = [check.base for check in checks if check.base and check.change != "unknown"]
    broken = all(base.status == "failed" for base in judged) and sum(not base.new for base in judged) > 1
    return [_ALL_FAILED] if broken and against.commit and any(check.change == "proves" for check in checks) else []
