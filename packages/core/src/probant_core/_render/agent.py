"""Explains an agent check from its assertions, faults and action log."""

from collections.abc import Iterator
from typing import Final

from probant_core._render import logs
from probant_core._render.claim import claim_remarks, explain_claim
from probant_core._render.escape import clip
from probant_core._render.findings import Explanation, Finding
from probant_core._render.summary import plural
from probant_core._schema.agent import AgentDetail, Assertion, Call
from probant_core._schema.manifest import ClaimDetail

CAVEAT: Final = "Code cannot tell whether an assertion means the pass condition: compare the two."

_ASSERTIONS: Final = 3
_ACTIONS: Final = 6


def explain_agent(detail: AgentDetail, room: int) -> Explanation:
    """What was asked for, asserted and done, after any fault. `room` multiplies how much of each is shown."""
    app = explain_claim(_seen(detail), room, "check")
    telling = [each for each in detail.assertions if each.cited or not each.passed] or list(detail.assertions)
    telling = sorted(telling, key=lambda each: (each.passed, not each.cited))[: _ASSERTIONS * room]
    actions = [call for call in detail.calls if is_action(call, detail)]
    latest = actions[-_ACTIONS * room :]
    asked = [Finding("pointer", f"pass condition: {detail.pass_condition}"), *map(_assertion, telling)]
    findings = [*app.findings, *asked] if any(event.fault for event in detail.events) else [*asked, *app.findings]
    if latest:
        findings.append(Finding("pointer", "the model's actions:", quote=tuple(_actions(latest, room))))
    if detail.summary:
        findings.append(Finding("pointer", f"the model's own words, unchecked: {detail.summary}"))
    more = {"assertion": len(detail.assertions) - len(telling), "earlier action": len(actions) - len(latest)}
    return Explanation(tuple(findings), (*app.left_out, *(plural(n, noun) for noun, n in more.items() if n)))


def agent_remarks(detail: AgentDetail) -> list[str]:
    """What a reviewer should know about an agent check that passed."""
    return claim_remarks(_seen(detail), "check")


def cited(detail: AgentDetail) -> list[Assertion]:
    """The assertions that the verdict rests on, those that show a change first."""
    return sorted((each for each in detail.assertions if each.cited), key=lambda each: not each.changed)


def twin_words(assertion: Assertion) -> str:
    """What the untouched twin showed. It is asked only about an assertion that passed."""
    if not assertion.passed:
        return ""
    return "not true of the untouched page" if assertion.changed else "also true of the untouched page"


def cost(detail: AgentDetail) -> str:
    """Who drove, and the tokens that it took."""
    if detail.model is None:
        return "Driven by the caller's own model"
    usage = detail.usage
    cached = f" ({usage.cached:,} cached)" if usage.cached else ""
    tokens = f"{usage.input:,} tokens in{cached}, {usage.output:,} out"
    return f"Driven by {clip(detail.model, 200)}: {tokens}, {plural(usage.requests, 'request')}"


def _seen(detail: AgentDetail) -> ClaimDetail:
    """What the app did. The log spans the whole check, so plain requests say nothing."""
    log = detail.app_log if logs.says_more_than_requests(detail.app_log) else ""
    return ClaimDetail(events=detail.events, app_log=log, app_log_shared=detail.app_log_shared)


def is_action(call: Call, detail: AgentDetail) -> bool:
    """Assertions are told apart. Looking and finishing matter only when they were refused."""
    if call.tool == "assert":
        return call.text.partition(":")[0] not in {each.id for each in detail.assertions}
    return call.tool not in ("snapshot", "finish") or call.problem is not None


def _actions(calls: list[Call], room: int) -> Iterator[str]:
    for call in calls:
        yield clip(call.text, 120 * room)
        if call.problem:
            yield f"  did not work: {clip(call.problem, 200 * room)}"


def _assertion(assertion: Assertion) -> Finding:
    facts = ["passed" if assertion.passed else "failed", "cited" if assertion.cited else "not cited"]
    where = f"({', '.join(filter(None, [*facts, twin_words(assertion)]))})"
    values = (("problem", assertion.problem),) if assertion.problem else ()
    return Finding("pointer" if assertion.passed else "assertion", f"{assertion.id}, {assertion.text}", where, values)
