"""One check in full: what a coding agent asks for when the short report left something out."""

from collections.abc import Iterator
from typing import Final

from probant_core._render import logs
from probant_core._render.claim import EVENT_NOUNS, step_name
from probant_core._render.escape import clip, plain
from probant_core._render.explain import explain, explain_blocker, remarks, title
from probant_core._render.findings import as_lines, quoted
from probant_core._render.short import LIMIT
from probant_core._render.suite import attempt_status
from probant_core._render.summary import STATUS_WORDS, duration, plural
from probant_core._schema.agent import AgentDetail
from probant_core._schema.event import Event
from probant_core._schema.manifest import CheckResult, ClaimDetail
from probant_core._schema.suite import SuiteDetail

_ROOM: Final = 4
_LINE: Final = 400

_Section = tuple[str, list[str]]


def full_report(check: CheckResult, folder: str | None) -> str:
    """Under `LIMIT` bytes. Where that is too little, the longest sections lose their middles."""
    facts = ", ".join(filter(None, [duration(check.duration_ms), clip(str(check.source or ""), 200)]))
    head = f"{STATUS_WORDS[check.status]}: {title(check)} ({facts})"
    files = (f"files in {clip(folder or '', 400)}", [clip(each.path, 200) for each in check.evidence] if folder else [])
    sections = [(name, lines) for name, lines in (*_sections(check), files) if lines]
    share = LIMIT
    while True:
        blocks = ("\n  ".join([f"{name}:", *_within(lines, share)]) for name, lines in sections)
        text = plain("\n".join([head, *blocks]))
        if len(text.encode()) < LIMIT:
            return text
        share = share * 9 // 10


def _within(lines: list[str], room: int) -> list[str]:
    """Lines from both ends, since a cause tends to be at one and its effect at the other."""
    start, end = 0, len(lines)
    while start < end:
        from_start = start <= len(lines) - end
        room -= len(plain(lines[start if from_start else end - 1]).encode()) + 3
        if room < 0:
            return [*lines[:start], f"left out: {plural(end - start, 'line')}", *lines[end:]]
        start, end = (start + 1, end) if from_start else (start, end - 1)
    return lines


def _sections(check: CheckResult) -> Iterator[_Section]:
    if blocker := check.blocker:
        said = [clip(blocker.reason, 2 * _LINE), f"to do: {clip(blocker.remedy, _LINE)}"]
        yield "why", [*said, *as_lines(explain_blocker(blocker, _ROOM), 2)]
    elif check.status != "passed":
        yield "why", as_lines(explain(check, _ROOM), 2)
    yield "notes", [clip(remark, _LINE) for remark in remarks(check)]
    match check.detail:
        case ClaimDetail() as detail:
            yield from _claim(detail)
        case SuiteDetail() as detail:
            yield from _test(check.id, detail)
        case AgentDetail() as detail:
            yield from _agent(detail)


def _claim(detail: ClaimDetail) -> Iterator[_Section]:
    steps = []
    for step in detail.steps:
        result = f" -> {clip(step.transcript.result, 60)}" if step.transcript else ""
        steps.append(f"{step_name(step)} {step.status.replace('_', ' ')}: {clip(step.text, 200)}{result}")
    yield "steps", steps
    yield "events", [_event(event) for event in detail.events]
    yield "app.log", quoted(logs.lines_of(detail.app_log))


def _test(check_id: str, detail: SuiteDetail) -> Iterator[_Section]:
    attempts = enumerate(detail.attempts, 1)
    told = [f"attempt {number} {attempt_status(each)} ({duration(each.duration_ms)})" for number, each in attempts]
    yield "test", [f"id: {clip(check_id, 200)}", *told]


def _agent(detail: AgentDetail) -> Iterator[_Section]:
    said = {
        "intent": detail.intent,
        "pass condition": detail.pass_condition,
        "model": detail.model,
        "the model said": detail.verdict and f"{detail.verdict}. {detail.summary}",
    }
    yield "check", [f"{name}: {clip(text, _LINE)}" for name, text in said.items() if text]
    assertions = []
    for each in detail.assertions:
        marks = ["passed" if each.passed else "failed", "a change" * each.changed, "cited" * each.cited]
        assertions.append(f"{each.id} {', '.join(filter(None, marks))}: {_and_problem(each.text, each.problem)}")
    yield "assertions", assertions
    yield "calls", [_and_problem(call.text, call.problem) for call in detail.calls]
    yield "events", [_event(event) for event in detail.events]
    yield "app.log", quoted(logs.lines_of(detail.app_log))


def _and_problem(text: str, problem: str | None) -> str:
    return clip(text, 200) + (f" -> {clip(problem, _LINE)}" if problem else "")


def _event(event: Event) -> str:
    marks = [
        "a fault" * event.fault,
        event.excuse and f"excused: {event.excuse}",
        f"{event.count:,} times" * (event.count > 1),
    ]
    aside = f" ({', '.join(filter(None, marks))})" if any(marks) else ""
    return f"{EVENT_NOUNS[event.kind]} at {duration(event.at_ms)}: {clip(event.text, _LINE)}{aside}"
