"""Puts an attempt's files in the spool, and words the attempt for the manifest."""

import mimetypes
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from probant_core._evidence import Spool
from probant_core._redaction import Redactor
from probant_core._schema.base import Source, shorten, tail
from probant_core._schema.manifest import ArtifactKind
from probant_core._schema.suite import AttemptResult, Failure
from probant_core._schema.suite_facts import Attachment, Attempt
from probant_core._text import strip_terminal_codes
from probant_core._verdict.suite import went_as_expected

_MOST_ERRORS = 10
_LONGEST_TEXT = 4000
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff")
_WEBM = b"\x1a\x45\xdf\xa3"
_NAMES: dict[ArtifactKind, str] = {"video": "video.webm", "trace": "trace.zip", "outline": "error-context.md"}


@dataclass(frozen=True)
class AttemptEvidence:
    """Keeps the files of what went wrong, and of the rest if it is asked to."""

    spool: Spool
    redactor: Redactor
    root: Path
    everything: bool = False
    traces: bool = False

    def save(self, check_id: str, retry: int, attempt: Attempt, app_log: str = "") -> AttemptResult:
        whole = self.everything or not went_as_expected(attempt)
        firsts: dict[ArtifactKind, str] = {}
        others: list[str] = []
        for attachment in attempt.attachments:
            wanted = whole or (self.traces and attachment.name == "trace")
            if wanted and (kept := self._keep(check_id, f"retry-{retry}-" if retry else "", attachment)):
                kind, path = kept
                if kind == "attachment" or firsts.setdefault(kind, path) != path:
                    others.append(path)
        failures = (
            Failure(
                message=shorten(self._worded(error.message).strip(), _LONGEST_TEXT),
                source=self.source(error.path, error.line),
                snippet=shorten(strip_terminal_codes(error.snippet), _LONGEST_TEXT),
            )
            for error in attempt.errors[:_MOST_ERRORS]
        )
        return AttemptResult(
            status=attempt.status,
            duration_ms=attempt.duration_ms,
            errors=tuple(failures),
            output=tail(strip_terminal_codes(attempt.output), _LONGEST_TEXT) if whole else "",
            app_log=self._worded(app_log) if whole else "",
            screenshot=firsts.get("frame"),
            video=firsts.get("video"),
            trace=firsts.get("trace"),
            outline=firsts.get("outline"),
            attachments=tuple(others),
        )

    def source(self, path: Path | None, line: int) -> Source | None:
        if path is None:
            return None
        file = (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()
        return Source(file=file.encode(errors="replace").decode(), line=line)

    def _worded(self, text: str) -> str:
        return strip_terminal_codes(text).replace(f"{self.root}{os.sep}", "")

    def _keep(self, check_id: str, prefix: str, attachment: Attachment) -> tuple[ArtifactKind, str] | None:
        content = attachment.content
        try:
            start = content if isinstance(content, bytes) else _start_of(content)
        except (OSError, ValueError):  # A test may name a file that it never wrote.
            return None
        kind = _kind(attachment, start)
        name = prefix + (_NAMES.get(kind) or self._name(attachment))
        if isinstance(content, bytes):
            return kind, self.spool.put(check_id, name, kind, content)
        file, path = self.spool.reserve(check_id, name, kind)
        try:
            shutil.copyfile(content, file)
        except OSError as error:
            self.spool.error = self.spool.error or error
        return kind, path

    def _name(self, attachment: Attachment) -> str:
        """Paths are never redacted, so this is."""
        name = re.sub(r"[^\w.-]+", "-", self.redactor.text(attachment.name), flags=re.ASCII).strip("-.") or "attachment"
        suffix = mimetypes.guess_extension(attachment.content_type.partition(";")[0]) or ""
        return name if Path(name).suffix else name + suffix


def _start_of(file: Path) -> bytes:
    if not file.is_file():
        raise FileNotFoundError(file)
    with file.open("rb") as reader:
        return reader.read(8)


def _kind(attachment: Attachment, start: bytes) -> ArtifactKind:
    """Frames and videos are not searched for secrets, so a name alone does not make one."""
    if attachment.name == "screenshot" and _PICTURE.match(start):
        return "frame"
    if attachment.name == "video" and start.startswith(_WEBM):
        return "video"
    if attachment.name == "trace" and start.startswith(b"PK"):
        return "trace"
    return "outline" if attachment.name == "error-context" else "attachment"
