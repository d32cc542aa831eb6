"""Reads the plugin's journal."""

from collections.abc import Iterator
from pathlib import Path

from probant_core._schema.suite_facts import Attachment, Attempt, Case, Error
from probant_core._suites.journal import Entry
from probant_core._suites.runner import Began, Broke, Ended, News, Planned, Secret, Warned

_EVIDENCE = {
    "test-*.png": ("screenshot", "image/png"),
    "video*.webm": ("video", "video/webm"),
    "trace*.zip": ("trace", "application/zip"),
}


def news_of(entry: Entry) -> News | None:
    """None for the entry that only says that pytest finished."""
    match entry["news"]:
        case "planned":
            return Planned(tuple(map(_case, entry["cases"])), workers=entry["workers"])
        case "began":
            return Began(_case(entry["case"]))
        case "ended":
            return Ended(_case(entry["case"]), _attempt(entry), entry["last"], entry["crashed"])
        case "broke":
            return Broke(_error(entry["error"]))
        case "secret":
            return Secret(entry["kind"], entry["value"])
        case "warned":
            return Warned(entry["text"])
    return None


def _case(fields: Entry) -> Case:
    place = {"path": Path(fields["path"]), "line": fields["line"], "handle": fields["handle"]}
    return Case(fields["project"], fields["file"], tuple(fields["titles"]), **place)


def _error(fields: Entry) -> Error:
    if "path" not in fields:
        return Error(fields["message"])
    return Error(fields["message"], Path(fields["path"]), fields["line"], fields["snippet"])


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
