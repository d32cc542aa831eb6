"""Gathers the mistakes of one or more files, to report them together."""

import difflib
from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from probant_core._errors import PlanError, Problem
from probant_core._plan.reading.nodes import Span
from probant_core._schema.base import shorten

MAX_MISTAKES = 100
_MOST_MET = 5000
"""Counting those that are not reported: one that aliases repeat, and the others on a garbled line."""
_MOST_CHOICES = 60
_MAX_LINE = 200


class TooManyMistakesError(PlanError):
    """Reading stopped early; `problems` holds the first that were found."""

    def __str__(self) -> str:
        end = f"More than {MAX_MISTAKES} mistakes, so nothing was run. Fix these to see the rest."
        return "\n".join([*map(str, self.problems), end])


class Mistakes:
    """All that is wrong so far. Files are reported in the order that they were opened, each in line order."""

    def __init__(self) -> None:
        self._by_file: dict[str, dict[Problem, None]] = {}
        self._count = self._met = 0

    def document(self, name: str) -> "Document":
        """Starts on a file."""
        self._by_file.setdefault(_inert(name), {})
        return Document(name, self)

    def meet(self) -> None:
        """Counts one, whether or not it is then added: wording each takes time."""
        self._met += 1
        if self._met > _MOST_MET:
            raise TooManyMistakesError(self._in_order())

    def add(self, problem: Problem) -> None:
        known = self._by_file[problem.file]
        if problem in known:  # An anchor's mistake is met again at each alias.
            return
        if self._count == MAX_MISTAKES:
            raise TooManyMistakesError(self._in_order())
        known[problem] = None
        self._count += 1

    def error(self) -> PlanError:
        """The exception that reports them."""
        return PlanError(self._in_order())

    def __bool__(self) -> bool:
        return self._count > 0

    def _in_order(self) -> list[Problem]:
        return [p for known in self._by_file.values() for p in sorted(known, key=lambda p: (p.line, p.column))]


@dataclass
class Document:
    """A file's text, for pointing at its mistakes."""

    name: str
    mistakes: Mistakes
    lines: list[str] = field(default_factory=list)
    """Each with its line end."""
    _garbled: set[int] = field(default_factory=set)

    @cached_property
    def has_comments(self) -> bool:
        """Whether it may have any. Ask only once its lines have been read."""
        return any("#" in line for line in self.lines)

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def after(self, span: Span, length: int = _MAX_LINE) -> str:
        """What follows on the span's line."""
        end = span.column - 1 + span.width
        return self.line(span.line)[end : end + length]

    def note(self, at: Span, message: str, remedy: str) -> None:
        """Records a mistake."""
        self.mistakes.meet()
        if at.line not in self._garbled:
            self.mistakes.add(self._problem(at, message, remedy))

    def note_slip(self, at: Span, message: str, remedy: str) -> None:
        """Records a mistake that garbles its line, so that whatever else seems wrong there is not reported."""
        self.note(at, message, remedy)
        self._garbled.add(at.line)

    def _problem(self, at: Span, message: str, remedy: str) -> Problem:
        shown = shorten(self.line(at.line).rstrip(), _MAX_LINE) if at.column < _MAX_LINE else ""
        width = max(1, min(at.width, len(shown) - at.column + 1))
        message, remedy = (_inert(shorten(text, 300)) for text in (message, remedy))
        return Problem(_inert(self.name), at.line, at.column, message, remedy, _inert(shown), width)


class Relay(Document):
    """The same file, whose mistakes go to a function that decides where they belong."""

    def __init__(self, document: Document, forward: Callable[[Span, str, str], None]) -> None:
        super().__init__(document.name, document.mistakes, document.lines)
        self._forward = forward
        self.has_comments = document.has_comments

    def note(self, at: Span, message: str, remedy: str) -> None:
        self._forward(at, message, remedy)


def quoted(text: str) -> str:
    """A user's word, as a message shows it."""
    return f'"{shorten(text, 60)}"'


def did_you_mean(word: str, choices: Iterable[str]) -> str | None:
    """A remedy that names the closest choice, if one is close."""
    by_spelling = {choice.lower(): choice for choice in choices}
    word, spellings = word[:80].lower(), sorted(by_spelling)
    # A comparison is slow, so of very many choices only those that start most alike get one.
    start = min(bisect(spellings, word) - _MOST_CHOICES // 2, len(spellings) - _MOST_CHOICES)
    close = difflib.get_close_matches(word, spellings[max(start, 0) :][:_MOST_CHOICES], n=1, cutoff=0.7)
    return f"did you mean {by_spelling[close[0]]}?" if close else None


def _inert(text: str) -> str:
    """Without control codes or CI commands, and of the same length, so that carets stay in place."""
    text = text.replace("\t", " ").replace("##[", "#\ufffd[")
    return text if text.isprintable() else "".join(char if char.isprintable() else "\ufffd" for char in text)
