"""Matching the words on a page."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from probant_core._schema.base import CUT, shorten, tail
from probant_core._verdict.mismatch import quote
from probant_core._verdict.numbers import cuts_number

SEAM = "\x01"
"""Stands between two boxes where a reader may or may not see a space."""

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\u2066\u2067\u2068\u2069\ufeff"))
_EXCERPT = 160
_LONGEST_WORD = 20


def squeeze(text: str) -> str:
    """The text with runs of white space as one space, and without characters that take no room."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


@dataclass(frozen=True)
class PageText:
    """The visible text, one block a line: as the source has it, and as `text-transform` shows it."""

    written: str
    rendered: str = ""

    def contains(self, text: str, *, exact: bool = False) -> bool:
        """Whether a person could read these words here. If `exact`, they are a whole block or all that there is."""
        if exact:
            parts = (part for form in self._forms() for part in (form, *form.split("\n")))
            whole = _pattern(squeeze(text)).fullmatch
            return any(whole(squeeze(part).strip(f" {SEAM}")) for part in parts)
        return any(not _cuts_number(place) for place in self._places(text))

    def excerpt(self, text: str) -> str:
        """A short stretch of the page: around what is most like the text, or else from the top."""
        return around(text, " / ".join(self.lines()), _EXCERPT)

    def near(self, text: str) -> tuple[str, ...]:
        """What on the page is most like the text, unless the excerpt is the whole page."""
        if reason := self.why_not(text):
            return (reason,)
        if PageText(self.written.casefold()).contains(text.casefold()):
            return ("the same words are there in another case, and case counts",)
        lines = self.lines()
        return tuple(quote(line, 80) for line in closest(text, lines, 2)) if len(" / ".join(lines)) > _EXCERPT else ()

    def why_not(self, text: str) -> str | None:
        """Why the text did not count, if its very characters are here."""
        if self.contains(text):
            block = next((line for line in self.lines() if squeeze(text) in line), None)
            part = f"a part of {quote(around(text, block, 80))}" if block else "not one whole block"
            return f"it is {part}, and `exact` asks for a whole block"
        if (place := next(self._places(text), None)) is None:
            return None
        before = re.split(f"[ {SEAM}]", tail(place.string[: place.start()], _LONGEST_WORD + 1))[-1]
        after = re.split(f"[ {SEAM}]", shorten(place.string[place.end() :], _LONGEST_WORD + 1))[0]
        shown = squeeze(f"{before}{place[0]}{after}".replace(SEAM, " "))
        return f"{quote(shown, 80)} has another number: a part of a number does not match"

    def lines(self) -> list[str]:
        """The blocks, as a person would copy them."""
        return [line for raw in self.written.split("\n") if (line := squeeze(raw.replace(SEAM, " ")))]

    def _forms(self) -> Iterator[str]:
        return filter(None, (self.written, self.rendered))

    def _places(self, text: str) -> Iterator[re.Match[str]]:
        """Everywhere that the characters are, overlaps included."""
        pattern = _pattern(squeeze(text))
        for form in map(squeeze, self._forms()):
            at = 0
            while at <= len(form) and (place := pattern.search(form, at)):
                yield place
                at = place.start() + 1


def _cuts_number(place: re.Match[str]) -> bool:
    return bool(place[0]) and cuts_number(place.string, *place.span())


def around(wanted: str, text: str, limit: int) -> str:
    """Up to `limit` characters of the text, cut between words, around the part that is most like what is wanted."""
    if len(text) <= limit:
        return text
    at = _closest_place(squeeze(wanted), text)
    start = max(0, min(at - limit // 3, len(text) - limit))
    end = start + limit
    if start > 0:
        start = text.find(" ", start - 1, min(at, start + _LONGEST_WORD)) + 1 or start
    if end < len(text) and (space := text.rfind(" ", end - _LONGEST_WORD, end + 1)) > max(at, start):
        end = space
    return (CUT if start > 0 else "") + text[start:end] + (CUT if end < len(text) else "")


def _closest_place(wanted: str, text: str) -> int:
    """Where the longest piece of what is wanted begins, or 0 if no piece of some length is there."""
    wanted, size = wanted[:200], min(len(wanted), 200)
    folded = text[:2_000_000].lower()
    if (at := text.find(wanted)) >= 0:
        return at
    while size >= 4:
        for offset in range(0, len(wanted) - size + 1, max(size // 4, 1)):
            if (at := folded.find(wanted[offset : offset + size].lower())) >= 0:
                return max(at - offset, 0)
        size = size * 3 // 4
    return 0


def closest(wanted: str, choices: Iterable[str], limit: int, cutoff: float = 0.6) -> list[str]:
    """The choices that are most like the wanted text, or that hold something like it, best first."""
    wanted = squeeze(wanted).casefold()[:200]
    matcher = SequenceMatcher(None, b=wanted, autojunk=False)
    # A few letters turn up inside many words: "ok" is nothing like "notebook".
    within = re.compile(re.escape(wanted) if len(wanted) > 3 else rf"(?<![a-z]){re.escape(wanted)}")
    scores: dict[str, float] = {}
    for choice in list(dict.fromkeys(choices))[:3000]:
        folded = choice.casefold()
        matcher.set_seq1(folded[:300])
        if within.search(folded):
            scores[choice] = 1.0
        elif matcher.real_quick_ratio() >= cutoff and matcher.quick_ratio() >= cutoff:
            scores[choice] = matcher.ratio()
    return sorted((choice for choice in scores if scores[choice] >= cutoff), key=lambda c: -scores[c])[:limit]


@lru_cache(maxsize=256)
def _pattern(text: str) -> re.Pattern[str]:
    words = (f"{SEAM}*+".join(map(re.escape, word)) for word in text.split(" "))
    return re.compile(f"[ {SEAM}]++".join(words))
