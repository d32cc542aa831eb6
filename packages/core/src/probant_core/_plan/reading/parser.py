"""Parses a YAML or JSON file into nodes."""

import gc
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from yaml.reader import Reader, ReaderError

from probant_core._plan.reading.composer import Composer, LimitError
from probant_core._plan.reading.files import Files
from probant_core._plan.reading.limits import MAX_BYTES, MAX_TOTAL_BYTES, SizeBudget
from probant_core._plan.reading.mistakes import Document
from probant_core._plan.reading.nodes import Node, Span
from probant_core._plan.reading.syntax_hints import diagnose

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MAX_REPARSED = MAX_BYTES // 2
_JSON_COMMENT = re.compile(r"(?m)^[ \t]*+(//|/\*).*")
_JSON_ESCAPE = re.compile(r"\\\\|(?P<pair>\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})")


class Decoded(Reader):
    """A file's bytes as PyYAML decodes them: UTF-16 if they start with its BOM, and otherwise UTF-8."""

    def check_printable(self, data: str) -> None:
        """Does nothing, so that a control character can be reported later with its line."""

    @property
    def text(self) -> str:
        """The text with any BOM, so that encoding it as `encoding` gives the same bytes again."""
        return str(self.buffer).removesuffix("\0")


def yaml_events(text: str) -> Iterator[Any]:
    return iter(_LOADER(text).get_event, None)


def parse_file(path: Path, files: Files, document: Document, budget: SizeBudget) -> Node | None:
    """The file's value, with its mistakes reported to the document. None if they leave nothing to go on."""
    try:
        data = files.read(path, MAX_BYTES + 1)
    except OSError as error:
        reason = error.strerror or type(error).__name__
        document.report(Span(), f"the file cannot be read: {reason}", "check its path and its permissions")
        return None
    return parse_bytes(data, document, budget)


def parse_bytes(data: bytes, document: Document, budget: SizeBudget) -> Node | None:
    """As `parse_file`, for a file's content.

    A YAML parser stops at the first syntax error. Where it is clear what was meant, a copy of the line is
    fixed and the file is parsed again, so that the other mistakes are found in the same run.
    """
    if mistake := _check_size(data, budget) or _load_lines(data, document):
        document.report(*mistake)
        return None
    lines, before = list(document.lines), (budget.nodes, budget.characters)
    while True:
        text = "".join(lines)
        composer = Composer(yaml_events(text), document, budget)
        try:
            return composer.compose()
        except LimitError as limit:
            document.report(limit.at, limit.message, limit.remedy)
            return None
        except (yaml.YAMLError, ValueError, OverflowError) as error:  # The last two: a bad escape, without libyaml.
            hint = diagnose(error, lines, composer.line)
            document.report_syntax(hint.at, hint.message, hint.remedy)
            budget.reparsed += max(len(text), _MAX_REPARSED // 200)
            if hint.fixed is None or budget.reparsed > _MAX_REPARSED:
                return None
            lines[hint.at.line - 1] = hint.fixed
            budget.nodes, budget.characters = before


@contextmanager
def gc_paused() -> Iterator[None]:
    """Turns the garbage collector off. Loading frees nothing, and searching the nodes for cycles doubles its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _check_size(data: bytes, budget: SizeBudget) -> tuple[Span, str, str] | None:
    if len(data) > MAX_BYTES:
        return Span(), f"the file is over the limit of {MAX_BYTES >> 20} MB", "split it into smaller files"
    budget.size += len(data)
    if budget.size > MAX_TOTAL_BYTES:
        message = f"the plan with its included files is over the limit of {MAX_TOTAL_BYTES >> 20} MB"
        return Span(), message, "split it among several plans"
    return None


def _load_lines(data: bytes, document: Document) -> tuple[Span, str, str] | None:
    """Fills in the document's lines. Returns the mistake, if any, that keeps them from being parsed."""
    try:
        text = _normalize(Decoded(data).text)
    except ReaderError as error:
        document.lines = _normalize(data.decode(error.encoding, "replace")).splitlines(keepends=True)
        at = _end_of(_normalize(data[: error.position].decode(error.encoding)))
        return (
            at,
            f"the byte 0x{error.character:02X} is not {error.encoding[:6].upper()} text",
            "save the file as UTF-8",
        )
    # Python ends a line where the parser does, and otherwise only at characters that YAML forbids.
    document.lines = text.splitlines(keepends=True)
    if control := Reader.NON_PRINTABLE.search(text):
        code = ord(control[0])
        remedy = f'remove it, or write it as \\u{code:04x} inside "double quotes"'
        if code == 0:  # UTF-32, and UTF-16 without a BOM, are full of these.
            remedy = "save the file as UTF-8, or remove the character"
        return _end_of(text[: control.start()]), f"the control character U+{code:04X} is not allowed", remedy
    if (comment := _JSON_COMMENT.search(text)) and _JSON_COMMENT.sub("", text).lstrip().startswith(("{", "[")):
        at = _end_of(text[: comment.start(1)])
        return at, f"{comment[1]} does not start a comment in JSON", "remove it, or start the line with # instead"
    return None


def _normalize(text: str) -> str:
    """Drops the BOM, unifies line ends, and rewrites the two things that are JSON but not YAML.

    Those are tabs as indentation, and an emoji that is escaped as a surrogate pair.
    """
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.lstrip().startswith(("{", "[")):
        return text
    text = re.sub(r"(?m)^ *\t[ \t]*", lambda indent: " " * len(indent[0]), text)
    return _JSON_ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"') if escape["pair"] else escape[0], text)


def _end_of(text: str) -> Span:
    """The position just after the text."""
    lines = (text + "^").splitlines()
    return Span(len(lines), len(lines[-1]))
