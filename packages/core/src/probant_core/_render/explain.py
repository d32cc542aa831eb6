"""Where the text reports meet the kinds of check: they ask here, and never look into a check's detail."""

from dataclasses import replace

from probant_core._render import logs
from probant_core._render.claim import claim_remarks, explain_claim
from probant_core._render.findings import Explanation, Finding
from probant_core._render.summary import plural
from probant_core._schema.manifest import Blocker, CheckResult

_LOG_LINES = 8


def explain(check: CheckResult, room: int = 1) -> Explanation:
    """Why a check failed. `room` multiplies how much is shown."""
    explanation = explain_claim(check.detail, room) if check.detail else Explanation()
    if check.reason and not any(finding.role in ("fault", "step") for finding in explanation.findings):
        return replace(explanation, findings=(Finding("fault", check.reason), *explanation.findings))
    return explanation


def explain_blocker(blocker: Blocker, room: int = 1) -> Explanation:
    """The end of the log that comes with a blocker."""
    log = logs.ending(blocker.log, _LOG_LINES * room)
    findings = (Finding("log", "the log ends", quote=tuple(log.lines)),) if log.lines else ()
    return Explanation(findings, (plural(log.left_out, "log line"),) if log.left_out else ())


def remarks(check: CheckResult) -> list[str]:
    """What a reviewer should know about a check, though it decides nothing."""
    found = ["flaky: it did not give the same result every time"] if check.flaky else []
    if check.detail and check.status == "passed":
        found += claim_remarks(check.detail)
    return [*found, *check.notes]
