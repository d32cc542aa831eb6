"""Explains a claim from its steps, events and log."""

from collections import Counter
from typing import Final

from probant_core._render import logs
from probant_core._render.escape import clip, one_line
from probant_core._render.findings import Explanation, Finding
from probant_core._render.summary import plural
from probant_core._schema.event import Event, EventKind
from probant_core._schema.manifest import ClaimDetail, StepResult

EVENT_NOUNS: Final[dict[EventKind, str]] = {
    "request": "request",
    "page_error": "page error",
    "console": "console error",
    "dialog": "dialog",
    "pending": "pending request",
}
_EVENTS: Final = 3
_NEAR: Final = 4
_LOG_LINES: Final = 5
_OUTPUT_LINES: Final = 8


def step_name(step: StepResult) -> str:
    """Such as `step 3` or `before_each step 1`."""
    return f"step {step.number}" if step.phase == "claim" else f"{step.phase} step {step.number}"


def explain_claim(detail: ClaimDetail, room: int, noun: str = "claim") -> Explanation:
    """Faults, then the app's log, then the failed step. `room` multiplies how much of each is shown."""
    left_out: Counter[str] = Counter()
    faults = [event for event in detail.events if event.fault]
    failed = [step for step in detail.steps if step.status == "failed"]
    shown = faults[: _EVENTS * room] or _clues(detail, _EVENTS * room)
    outlived = [event for event in shown if not event.fault and _outlived(event, detail)]
    findings = [_event(event, detail, room) for event in shown if event not in outlived]

    log = logs.excerpt(detail.app_log, _LOG_LINES * room)
    logged = [Finding("log", f"app.log at that moment{_doubt(detail, noun)}", quote=tuple(log.lines))] * bool(log.lines)
    telling = bool(faults) or not logs.only_requests(log.lines)
    findings += logged if telling else []
    left_out["log line"] = log.left_out

    findings += [_step(step, None if faults else detail.url, room, left_out) for step in failed[: 2 * room]]
    findings += [_event(event, detail, room) for event in outlived] + ([] if telling else logged)
    left_out["failed step"] = len(failed[2 * room :])
    for event in detail.events:
        if event not in shown:
            left_out["fault" if event.fault else EVENT_NOUNS[event.kind]] += event.count
    left_out["other event"] = detail.events_left_out
    return Explanation(tuple(findings), tuple(plural(count, kind) for kind, count in left_out.items() if count))


def claim_remarks(detail: ClaimDetail, noun: str = "claim") -> list[str]:
    """What a reviewer should know about a claim that passed."""
    error = logs.last_error(detail.app_log)
    return [f"the app logged a traceback{_doubt(detail, noun)}: {error}"] if error else []


def _doubt(detail: ClaimDetail, noun: str) -> str:
    """With claims running at once, only a broken request of its own ties the log to this one."""
    broke = any(event.fault and event.kind == "request" for event in detail.events)
    return f" (perhaps for another {noun})" if detail.app_log_shared and not broke else ""


def _clues(detail: ClaimDetail, limit: int) -> list[Event]:
    """Without a fault, a refused request or a console error is often the cause. Requests first, then the latest."""
    clues = [event for event in reversed(detail.events) if not event.excuse]
    best = sorted(clues, key=lambda event: event.kind != "request")[:limit]
    return sorted(best, key=lambda event: event.at_ms)


def _outlived(clue: Event, detail: ClaimDetail) -> bool:
    """Whether the page passed a check after it, which makes it less likely to be the cause."""
    later = detail.steps[clue.step + 1 :] if clue.step is not None else ()
    return any(step.status == "passed" and step.text.startswith("expect_") for step in later)


def _event(event: Event, detail: ClaimDetail, room: int) -> Finding:
    headline = event.text
    if event.kind in ("page_error", "console"):
        headline = f"{EVENT_NOUNS[event.kind]}: {headline}"
    where = [f"({event.count:,} times)"] if event.count > 1 else []
    if event.step is not None and 0 <= event.step < len(detail.steps):
        step = detail.steps[event.step]
        where.append(f"during {step_name(step)}, {clip(step.text, 160 * room)} ({step.source})")
    role: Final = "fault" if event.fault else "clue"
    if event.kind == "request":
        return Finding(role, headline, " ".join(where), values=(("body", event.detail),) if event.detail else ())
    lines = [line for line in logs.lines_of(event.detail) if line.strip() not in event.text]
    return Finding(role, headline, " ".join(where), quote=tuple(lines[: 3 * room]))


def _step(step: StepResult, url: str | None, room: int, left_out: Counter[str]) -> Finding:
    values: list[tuple[str, str | None]] = []
    if mismatch := step.mismatch:
        values += [("problem", mismatch.message), ("expected", mismatch.expected), ("actual", mismatch.actual)]
        values += [("near", near) for near in mismatch.near[: _NEAR * room]]
        values.append(("hint", mismatch.hint))
        left_out["candidate"] += len(mismatch.near[_NEAR * room :])
    output = _output(step, _OUTPUT_LINES * room)
    left_out["output line"] += output.left_out
    if not step.transcript:
        values.append(("page", url))
    elif not any(step.transcript.result in value for _, value in values if value):
        values.append(("result", step.transcript.result))

    # The values already say what a check looked for, so its name is enough.
    expected = (mismatch.expected or "").strip('"') if mismatch else ""
    key, _, argument = step.text.partition(" ")
    text = key if expected and argument.strip('"') == expected else clip(step.text, 160 * room)
    kept = tuple((label, value) for label, value in values if value)
    return Finding("step", f"{step_name(step)}, {text}", f"({step.source})", kept, tuple(output.lines))


def _output(step: StepResult, limit: int) -> logs.Excerpt:
    """The start of a response or the end of a command's output, unless the mismatch already quotes it."""
    output = step.transcript.output if step.transcript else ""
    if step.mismatch and one_line(output) in (step.mismatch.actual or ""):
        return logs.Excerpt([], 0)
    if step.text.startswith("http"):
        lines = logs.lines_of(output)
        return logs.Excerpt(lines[:limit], len(lines[limit:]))
    return logs.ending(output, limit)
