"""Collects the mistakes of one or more files, to report them together."""

import difflib
import os
from bisect import bisect
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from probant_core._errors import PlanError, Problem
from probant_core._plan.reading.nodes import Span
from probant_core._schema.base import Source, shorten

MAX_MISTAKES = 100
_MAX_SEEN = 5000
"""Includes those that are not reported: one that aliases repeat, and the others on a line with a syntax error."""
_MAX_CHOICES = 60
_MAX_LINE = 200


class TooManyMistakesError(PlanError):
    """Reading stopped early; `problems` holds the first that were found."""

    def __str__(self) -> str:
        end = f"More than {MAX_MISTAKES} mistakes, so nothing was run. Fix these to see the rest."
        return "\n".join([*map(str, self.problems), end])


class Mistakes:
    """The mistakes found so far. Files are reported in the order that they were opened, each in line order."""

    def __init__(self) -> None:
        self._problems: dict[Problem, None] = {}  # An ordered set: an anchor's mistake comes again at each alias.
        self._files: dict[str, int] = {}
        self._seen = 0

    def __bool__(self) -> bool:
        return bool(self._problems)

    def document(self, path: Path, root: Path = Path()) -> "Document":
        """A new document for a file, which is named from the project root if it lies within it."""
        path, root = Path(os.path.normpath(path.absolute())), Path(os.path.normpath(root.absolute()))
        name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
        self._files.setdefault(_printable(name), len(self._files))
        return Document(name, self)

    def add(self, problem: Problem | None) -> None:
        """Records a mistake. None only counts one, since even finding it took time."""
        self._seen += 1
        is_new = problem is not None and problem not in self._problems
        if self._seen > _MAX_SEEN or (is_new and len(self._problems) == MAX_MISTAKES):
            raise TooManyMistakesError(self.error().problems)
        if problem:
            self._problems[problem] = None

    def error(self) -> PlanError:
        """The exception that reports them."""
        return PlanError(sorted(self._problems, key=lambda each: (self._files[each.file], each.line, each.column)))


class Document:
    """A file's name and lines, and the place to report its mistakes."""

    def __init__(self, name: str, mistakes: Mistakes) -> None:
        self.name = name
        self.mistakes = mistakes
        self.lines: list[str] = []
        """Each with its line end. The parser fills them in."""
        self._broken_lines: set[int] = set()

    @cached_property
    def may_have_comments(self) -> bool:
        return any("#" in line for line in self.lines)

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def after(self, span: Span, length: int = _MAX_LINE) -> str:
        """The text that follows a span on its line."""
        end = span.column - 1 + span.width
        return self.line(span.line)[end : end + length]

    def source(self, at: Span) -> Source:
        return Source(file=self.name, line=at.line)

    def report(self, at: Span, message: str, remedy: str) -> None:
        """Records a mistake."""
        self.mistakes.add(None if at.line in self._broken_lines else self._problem(at, message, remedy))

    def report_syntax(self, at: Span, message: str, remedy: str) -> None:
        """Records a syntax error. Whatever else seems wrong on its line is then not reported."""
        self.report(at, message, remedy)
        self._broken_lines.add(at.line)

    def check_limit(self, at: Span, count: int, what: str, limit: int, remedy: str = "use fewer") -> bool:
        """Whether a count is within its limit. If not, that is reported."""
        if count > limit:
            self.report(at, f"{count:,} {what} are over the limit of {limit:,}", remedy)
        return count <= limit

    def _problem(self, at: Span, message: str, remedy: str) -> Problem:
        shown = shorten(self.line(at.line).rstrip(), _MAX_LINE) if at.column < _MAX_LINE else ""
        width = max(1, min(at.width, len(shown) - at.column + 1))
        message, remedy = _printable(shorten(message, 300)), _printable(shorten(remedy, 300))
        return Problem(_printable(self.name), at.line, at.column, message, remedy, _printable(shown), width)


class DeferredDocument(Document):
    """A view of a document that holds mistakes back, so that the caller can decide where each belongs."""

    def __init__(self, document: Document) -> None:
        super().__init__(document.name, document.mistakes)
        self.lines, self.may_have_comments = document.lines, document.may_have_comments
        self.deferred: list[tuple[Span, str, str]] = []

    def report(self, at: Span, message: str, remedy: str) -> None:
        self.deferred.append((at, message, remedy))


def quoted(text: str) -> str:
    """A user's text, shortened and in quotes."""
    return f'"{shorten(text, 60)}"'


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that is most like the word, if one is close."""
    by_spelling = {choice.lower(): choice for choice in choices}
    word, spellings = word[:80].lower(), sorted(by_spelling)
    # A comparison is slow, so of very many choices only those that start most alike get one.
    start = min(bisect(spellings, word) - _MAX_CHOICES // 2, len(spellings) - _MAX_CHOICES)
    close = difflib.get_close_matches(word, spellings[max(start, 0) :][:_MAX_CHOICES], n=1, cutoff=0.7)
    return by_spelling[close[0]] if close else None


def did_you_mean(word: str, choices: Iterable[str]) -> str | None:
    """A remedy that names the closest choice, if one is close."""
    return f"did you mean {choice}?" if (choice := closest(word, choices)) else None


def _printable(text: str) -> str:
    """The text without control codes or CI commands. Its length stays the same, so that carets line up."""
    text = text.replace("\t", " ").replace("##[", "#\ufffd[")
    return text if text.isprintable() else "".join(char if char.isprintable() else "\ufffd" for char in text)
