"""Where the text reports meet the kinds of check: they ask here, and never look into a check's detail.

A new kind gets a case in `explain` and `remarks`, and a template in the table at the top of `page/check.html`.
"""

from dataclasses import replace

from probant_core._render import logs
from probant_core._render.agent import agent_remarks, cited, explain_agent
from probant_core._render.claim import claim_remarks, explain_claim
from probant_core._render.escape import clip
from probant_core._render.findings import Explanation, Finding
from probant_core._render.suite import explain_test, flakiness, last_failed_attempt
from probant_core._render.summary import BlockedGroup, attempt_of, plural
from probant_core._schema.agent import AgentDetail
from probant_core._schema.manifest import Blocker, CheckResult, ClaimDetail
from probant_core._schema.suite import SuiteDetail

_LOG_LINES = 8


def explain(check: CheckResult, room: int = 1) -> Explanation:
    """Why a check failed. `room` multiplies how much is shown."""
    match check.detail:
        case ClaimDetail() as detail:
            explanation = explain_claim(detail, room)
        case SuiteDetail() as detail:
            explanation = explain_test(detail, room)
        case AgentDetail() as detail:
            explanation = explain_agent(detail, room)
        case _:
            explanation = Explanation()
    if check.reason and not any(finding.role in ("fault", "step", "assertion") for finding in explanation.findings):
        return replace(explanation, findings=(Finding("fault", check.reason), *explanation.findings))
    return explanation


def explain_blocker(blocker: Blocker, room: int = 1) -> Explanation:
    """The end of the log that comes with a blocker."""
    log = logs.ending(blocker.log, _LOG_LINES * room)
    findings = (Finding("log", "the log ends", quote=tuple(log.lines)),) if log.lines else ()
    return Explanation(findings, (plural(log.left_out, "log line"),) if log.left_out else ())


def explain_blocked_group(group: BlockedGroup, room: int = 1) -> Explanation:
    """The blocker's log, and what a model had done by then."""
    logged = explain_blocker(group.blocker, room)
    attempt = next(map(attempt_of, group.checks), None)
    tried = explain_agent(attempt, room) if attempt else Explanation()
    return Explanation((*logged.findings, *tried.findings), (*logged.left_out, *tried.left_out))


def grounds(check: CheckResult, most: int) -> tuple[str, list[str], str] | None:
    """Of an agent check that passed: its pass condition, `most` of the assertions it cited, and a count of the rest."""
    if check.status != "passed" or not isinstance(check.detail, AgentDetail):
        return None
    texts = [each.text for each in cited(check.detail)]
    return check.detail.pass_condition, texts[:most], f" and {len(texts) - most:,} more" if texts[most:] else ""


def is_driven(check: CheckResult) -> bool:
    """Whether it is an agent check that ran, or was blocked."""
    return isinstance(check.detail, AgentDetail)


def remarks(check: CheckResult) -> list[str]:
    """What a reviewer should know about a check, though it decides nothing."""
    how, found = None, []
    match check.detail:
        case ClaimDetail() as detail if check.status == "passed":
            found = claim_remarks(detail)
        case AgentDetail() as detail if check.status == "passed":
            found = agent_remarks(detail)
        case SuiteDetail() as detail:
            how = flakiness(detail)
            found = ["it failed, as it is marked to"] if detail.expected_to_fail and check.status == "passed" else []
    flaky = [f"flaky: {how or 'it did not give the same result every time'}"] if check.flaky else []
    return [*flaky, *found, *check.notes]


def video_of(check: CheckResult) -> str | None:
    """The video to show: of a test that was tried several times, that of the attempt which is explained."""
    if isinstance(check.detail, SuiteDetail) and (attempt := last_failed_attempt(check.detail)) and attempt.video:
        return attempt.video
    return next((artifact.path for artifact in check.evidence if artifact.kind == "video"), None)


def has_own_id(check: CheckResult) -> bool:
    """Whether a person chose its id. A test's is made up, so reports show its name and place instead."""
    return check.kind != "test"


def is_bare(check: CheckResult) -> bool:
    """Whether a line says all there is: a test that gave no trouble has no picture."""
    return not has_own_id(check) and not check.frame and check.status in ("passed", "not_tested")


def project_of(check: CheckResult) -> str:
    """A test's project, unless its name already says it."""
    project = check.detail.project if isinstance(check.detail, SuiteDetail) else ""
    return "" if f"[{project}]" in check.name else project


def label(check: CheckResult, limit: int = 80, *, with_project: bool = True) -> str:
    """What to call a check in at most `limit` bytes: its id, or a test's name and project."""
    if has_own_id(check):
        return clip(check.id, limit)
    project = f" [{clip(project_of(check), 30)}]" if with_project and project_of(check) else ""
    return clip(check.name, limit - len(project.encode())) + project


def title(check: CheckResult) -> str:
    """Its label and its name, each once."""
    return f"{label(check)}: {clip(check.name, 200)}" if has_own_id(check) else label(check, 280)


def names(checks: list[CheckResult], limit: int) -> str:
    """As many labels as fit in about `limit` bytes, and a count of the rest."""
    with_project = len({project_of(check) for check in checks} - {""}) > 1
    separator = ", " if all(map(has_own_id, checks)) else "; "  # Names have commas of their own.
    shown: list[str] = []
    for check in checks:
        name = label(check, with_project=with_project)
        limit -= len(name.encode()) + 2
        if shown and limit < 0:
            return f"{separator.join(shown)} and {len(checks) - len(shown):,} more"
        shown.append(name)
    return separator.join(shown)
