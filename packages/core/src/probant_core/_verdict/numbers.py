"""Where a number on a page begins and ends, so that "2 unread" is not found in "12 unread"."""

import re

_REACH = 60
_RUN = re.compile(r"\d+(?:[.,]\d+|['\u2019]\d{3}(?!\d))*")
_QUANTITY = re.compile(r"(?:\d+|\d{1,3}(?:\D\d{2,3})*\D\d{3})(?:[.,]\d+)?")
_DATE_OR_LIST = re.compile(r"\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d?\.\d\d?|\d+(?:,\d+)+")
_NO_FRACTION = re.compile(r"[.,](?:00?|0{4,})")
"""Three zeros may be thousands."""


def cuts_number(text: str, start: int, end: int) -> bool:
    """Whether this stretch of the text begins or ends in the middle of a number."""
    return (text[start].isdecimal() and _begins_inside(text, start)) or (
        text[end - 1].isdecimal() and _ends_inside(text, end)
    )


def _begins_inside(text: str, start: int) -> bool:
    run = _run_at(text, start)
    before = text[run.start() : start]
    if _is_minutes_or_seconds(run):
        return True
    if not before.strip("0"):  # 9:30 is in 09:30.
        return False
    return before[-1].isdecimal() or bool(_QUANTITY.fullmatch(run[0])) or not _DATE_OR_LIST.fullmatch(run[0])


def _ends_inside(text: str, end: int) -> bool:
    run = _run_at(text, end - 1)
    after = text[end : run.end()]
    if not after or _NO_FRACTION.fullmatch(after):
        return False
    # A date, a version or a time may go on, to say the same more precisely.
    return after[0].isdecimal() or (bool(_QUANTITY.fullmatch(run[0])) and not _is_minutes_or_seconds(run))


def _run_at(text: str, at: int) -> re.Match[str]:
    """The digits and separators that the digit at this place is among."""
    return next(run for run in _RUN.finditer(text, max(at - _REACH, 0), at + _REACH) if run.end() > at)


def _is_minutes_or_seconds(run: re.Match[str]) -> bool:
    return bool(re.match(r"\d:[0-5]\d(?!\d)", run.string[max(run.start() - 2, 0) : run.start() + 3]))
