"""From a file's bytes to text that YAML can parse."""

import codecs
import re
from pathlib import Path

from probant_core._plan.reading.files import Files
from probant_core._plan.reading.mistakes import Document
from probant_core._plan.reading.nodes import Span
from probant_core._plan.reading.size_budget import MAX_BYTES, MAX_BYTES_IN_ALL, SizeBudget

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_COMMENT = re.compile(r"(?m)^[ \t]*+(//|/\*).*")
_ESCAPE = re.compile(r"\\\\|(?P<pair>\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})")


def read_lines(path: Path, files: Files, document: Document, tally: SizeBudget) -> bool:
    """Fills in the document's lines. False, with a mistake noted, if the file cannot be read as text."""
    try:
        data = files.read(path, MAX_BYTES + 1)
    except OSError as error:
        reason = error.strerror or type(error).__name__
        document.note(Span(1, 1, 1), f"the file cannot be read: {reason}", "check its path and its permissions")
        return False
    if len(data) > MAX_BYTES:
        document.note(Span(1, 1, 1), "the file is over the limit of 5 MB", "split it into smaller files")
        return False
    tally.size += len(data)
    if tally.size > MAX_BYTES_IN_ALL:
        message = f"the plan with its included files is over the limit of {MAX_BYTES_IN_ALL >> 20} MB"
        document.note(Span(1, 1, 1), message, "split it among several plans")
        return False
    encoding = encoding_of(data)
    try:
        text = _tidy(data.decode(encoding))
    except UnicodeDecodeError as error:
        document.lines = _split(_tidy(data.decode(encoding, "replace")))
        at = _end_of(_tidy(data[: error.start].decode(encoding, "replace")))
        message = f"the byte 0x{data[error.start]:02X} is not {encoding[:6].upper()} text"
        document.note(at, message, "save the file as UTF-8")
        return False
    document.lines = _split(text)
    if control := _FORBIDDEN.search(text):
        code = ord(control[0])
        remedy = f'remove it, or write it as \\u{code:04x} inside "double quotes"'
        document.note(_end_of(text[: control.start()]), f"the control character U+{code:04X} is not allowed", remedy)
        return False
    if (comment := _COMMENT.search(text)) and _COMMENT.sub("", text).lstrip().startswith(("{", "[")):
        at = _end_of(text[: comment.start(1)])
        document.note(at, f"{comment[1]} starts no comment in JSON", "remove it, or start the line with # instead")
        return False
    return True


def encoding_of(data: bytes) -> str:
    """A codec that keeps any BOM, so that encoding the text again gives the same bytes."""
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    if len(data) >= 2 and data[:2].count(0) == 1:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8"


def _tidy(text: str) -> str:
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _json_as_yaml(text) if text.lstrip().startswith(("{", "[")) else text


def _json_as_yaml(text: str) -> str:
    """JSON is YAML but for two things: it may indent with tabs, and it escapes an emoji as two halves."""

    def whole(escape: re.Match[str]) -> str:
        halves = escape["pair"]
        return bytes.fromhex(halves.replace("\\u", "")).decode("utf-16-be") if halves else escape[0]

    return _ESCAPE.sub(whole, re.sub(r"(?m)^ *\t[ \t]*", lambda indent: " " * len(indent[0]), text))


def _split(text: str) -> list[str]:
    """Each line keeps its end. Python ends one where the parser does, and else only at what is forbidden."""
    return text.splitlines(keepends=True)


def _end_of(text: str) -> Span:
    lines = _split(text + "^")
    return Span(len(lines), len(lines[-1]), 1)
