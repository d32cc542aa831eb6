"""Explains a test of the project's suite from its attempts."""

import shlex
from collections import Counter
from collections.abc import Iterator
from posixpath import basename, dirname
from typing import Final

from probant_core._render import logs, messages
from probant_core._render.findings import Explanation, Finding
from probant_core._render.summary import plural
from probant_core._schema.suite import AttemptResult, Failure, SuiteDetail

_VIEWERS: Final = {"playwright": "npx playwright show-trace", "pytest": "playwright show-trace"}
_ERRORS: Final = 2
_VALUES: Final = 4
_MESSAGE_LINES: Final = 8
_CALLS: Final = 3
_LOG_LINES: Final = 5
_OUTPUT_LINES: Final = 3


def attempt_status(attempt: AttemptResult) -> str:
    """Such as `timed out`."""
    return attempt.status.replace("_", " ")


def trace_command(detail: SuiteDetail | None, trace: str) -> str:
    """Opens a trace, from the run folder. One that no suite made is from Playwright for Python."""
    return f"{_VIEWERS[detail.runner if detail else 'pytest']} {shlex.quote(trace)}"


def last_failed_attempt(detail: SuiteDetail) -> AttemptResult | None:
    """The last attempt that went wrong."""
    return next((each for each in reversed(detail.attempts) if each.status in ("failed", "timed_out")), None)


def explain_test(detail: SuiteDetail, room: int) -> Explanation:
    """The errors, the app's log, the test's output, and the files. `room` multiplies how much of each is shown."""
    if not (attempt := last_failed_attempt(detail)):
        return Explanation()
    left_out: Counter[str] = Counter()
    errors = _distinct(attempt.errors)
    findings = [finding for error in errors[: _ERRORS * room] for finding in _error(error, room, left_out)]
    left_out["more error"] = len(errors[_ERRORS * room :])

    doubt = " (perhaps for another test)" if detail.app_log_shared else ""
    for headline, noun, excerpt in (
        (f"app.log at that moment{doubt}", "log line", _trouble(attempt.app_log, _LOG_LINES * room)),
        ("the test printed", "output line", logs.ending(attempt.output, _OUTPUT_LINES * room)),
    ):
        if excerpt.lines:
            findings.append(Finding("log", headline, quote=tuple(excerpt.lines)))
        left_out[noun] += excerpt.left_out
    findings += [Finding("pointer", line) for line in _pointers(detail, attempt, room)]
    return Explanation(tuple(findings), tuple(plural(count, noun) for noun, count in left_out.items() if count))


def flakiness(detail: SuiteDetail) -> str | None:
    """What went wrong before a retry passed."""
    attempt = last_failed_attempt(detail)
    if not (attempt and attempt.errors and detail.attempts[-1].status == "passed"):
        return None
    headline = messages.parse(_distinct(attempt.errors)[0].message).headline
    return f"it passed on attempt {len(detail.attempts)}, after: {headline}"


def _distinct(errors: tuple[Failure, ...]) -> list[Failure]:
    """A time-out is told twice: alone, and again within the error of the call that it cut short."""
    texts = [error.message.strip() for error in errors]
    return [
        error
        for error, text in zip(errors, texts, strict=True)
        if error.source or not any(text != other and text in other for other in texts)
    ]


def _error(error: Failure, room: int, left_out: Counter[str]) -> Iterator[Finding]:
    message = messages.parse(error.message)
    values, rest = message.values[: _VALUES * room], message.rest[: _MESSAGE_LINES * room]
    left_out["message line"] += len(message.values) + len(message.rest) - len(values) - len(rest)
    code = _code(error.snippet, room)
    if room == 1:
        values = [(label, value) for label, value in values if label != "locator" or not _spells(code, value)]
    where = f"({error.source})" if error.source else ""
    yield Finding("fault", message.headline, where, tuple(values), tuple(rest), code)

    # The first line says what the call wanted, and the last what stood in its way.
    calls = message.calls[:1] + message.calls[1:][1 - _CALLS * room :]
    left_out["call log line"] += len(message.calls) - len(calls)
    if calls:
        yield Finding("log", "call log", quote=tuple(calls))


def _code(snippet: str, room: int) -> tuple[str, ...]:
    """Where room is short, the failing line alone."""
    lines = logs.lines_of(snippet)
    if room > 1:
        return tuple(lines[: 6 * room])
    return tuple(f"> {line.partition('|')[2].strip() or line[1:]}" for line in lines if line.startswith(">"))[:1]


def _spells(code: tuple[str, ...], locator: str) -> bool:
    """Whether the source already shows the locator, which Playwright writes with single quotes."""
    return any(locator in line.replace('"', "'") for line in code)


def _trouble(app_log: str, limit: int) -> logs.Excerpt:
    """A test's log spans all its steps, so lines that only list its requests say nothing about the failure."""
    return logs.excerpt(app_log, limit) if logs.says_more_than_requests(app_log) else logs.Excerpt([], 0)


def _pointers(detail: SuiteDetail, attempt: AttemptResult, room: int) -> Iterator[str]:
    if len(detail.attempts) > 1:
        yield f"attempts: {', '.join(map(attempt_status, detail.attempts))}"
    if files := [path for path in (attempt.screenshot, attempt.outline, attempt.video, attempt.trace) if path]:
        yield f"in {dirname(files[0])}/: {', '.join(map(basename, files))}"
    if attempt.trace and room > 1:
        yield f"to open the trace, in the run folder: {trace_command(detail, attempt.trace)}"
