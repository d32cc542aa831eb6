"""Reads the plugin's journal."""

from collections.abc import Iterator
from pathlib import Path

from probant_core._schema.suite_facts import Attachment, Attempt, TestCase, TestError
from probant_core._suites.framework import (
    AttemptEnded,
    AttemptStarted,
    Event,
    RunPlanned,
    Secret,
    SuiteError,
    SuiteWarning,
)
from probant_core._suites.journal import Entry

_EVIDENCE = {
    "test-*.png": ("screenshot", "image/png"),
    "video*.webm": ("video", "video/webm"),
    "trace*.zip": ("trace", "application/zip"),
}


def news_of(entry: Entry) -> Event | None:
    """None for the entry that only says that pytest finished."""
    match entry["news"]:
        case "planned":
            return RunPlanned(tuple(map(_case, entry["cases"])), workers=entry["workers"])
        case "began":
            return AttemptStarted(_case(entry["case"]))
        case "ended":
            return AttemptEnded(_case(entry["case"]), _attempt(entry), entry["last"], entry["crashed"])
        case "broke":
            return SuiteError(_error(entry["error"]))
        case "secret":
            return Secret(entry["kind"], entry["value"])
        case "warned":
            return SuiteWarning(entry["text"])
    return None


def _case(fields: Entry) -> TestCase:
    place = {"path": Path(fields["path"]), "line": fields["line"], "handle": fields["handle"]}
    return TestCase(fields["project"], fields["file"], tuple(fields["titles"]), **place)


def _error(fields: Entry) -> TestError:
    if "path" not in fields:
        return TestError(fields["message"])
    return TestError(fields["message"], Path(fields["path"]), fields["line"], fields["snippet"])


def _attempt(entry: Entry) -> Attempt:
    return Attempt(
        status=entry["status"],
        duration_ms=entry["duration_ms"],
        expected_to_fail=entry["expected_to_fail"],
        skip_reason=entry["skip_reason"],
        errors=tuple(map(_error, entry["errors"])),
        output=entry["output"],
        attachments=tuple(_attachments(Path(entry["folder"]))),
        origins=tuple(entry["origins"]),
        unanswered=tuple(entry["unanswered"]),
    )


def _attachments(folder: Path) -> Iterator[Attachment]:
    """What pytest-playwright kept, and whatever the test put in its `output_path`."""
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            known = (kind for pattern, kind in _EVIDENCE.items() if path.match(pattern))
            name, content_type = next(known, (path.name, "application/octet-stream"))
            yield Attachment(name, content_type, path)
