"""Takes apart an error as Playwright or pytest words it, and folds its call log to the lines that say something."""

import re
from dataclasses import dataclass
from typing import Final

from probant_core._render.logs import lines_of

_VALUE: Final = re.compile(
    r"(?:(?P<locator>Locator)|(?P<expected>Expected)|(?P<actual>Received|Actual))"
    r"(?P<about>(?: \w+){0,2}): *(?P<value>\S.*)"
)
_PLAIN_ABOUT: Final = ("", "string", "value", "substring", "pattern")
_TIMEOUT: Final = re.compile(r"Timeout: +\d+ ?ms")
_BULLET: Final = re.compile(r"\s*(?:- *)*(?:\d+ \u00d7 )?")
_SEEN: Final = re.compile(r"unexpected value|locator resolved to \d+ element")
_ROUTINE: Final = re.compile(
    r"Expect \"|\w+\.\w*to\w+ with timeout|waiting \d+ms|(?:attempting|retrying|performing) .*action"
    r"|waiting for element to be|element is visible, |scrolling into view|done scrolling|\w+ action done"
    r"|[a-z][a-z0-9-]*: "  # A header of an API request or its response.
)


@dataclass(frozen=True)
class Message:
    """The first line, the values that it compares, its other lines, and the heart of its call log."""

    headline: str
    values: list[tuple[str, str]]
    rest: list[str]
    calls: list[str]


def parse(text: str) -> Message:
    """A message in any other form comes out as a headline and the rest."""
    headline, *lines = lines_of(text) or ["It failed with no message."]
    values: list[tuple[str, str]] = []
    rest: list[str] = []
    calls: list[str] = []
    in_log = False
    for line in lines:
        if in_log and (line[0].isspace() or not calls):  # Older releases do not indent the first line.
            calls.append(_BULLET.sub("", line, count=1))
        elif in_log := line == "Call log:":
            continue
        elif found := _VALUE.fullmatch(line):
            values.append(_labelled(found))
        elif not _TIMEOUT.fullmatch(line):
            rest.append(line)
    return Message(headline.strip().removeprefix("Error: "), values, rest, _folded(calls, values))


def _labelled(found: re.Match[str]) -> tuple[str, str]:
    label = next(name for name in ("locator", "expected", "actual") if found[name])
    about = found["about"].strip()
    return label, found["value"] if about in _PLAIN_ABOUT else f"{about} {found['value']}"


def _folded(calls: list[str], values: list[tuple[str, str]]) -> list[str]:
    """Each line once, at its last place, without Playwright's routine and what the values already say."""
    said = [f"waiting for {value}" for label, value in values if label == "locator"]
    if any(label == "actual" for label, _ in values):
        said += filter(_SEEN.match, calls)
    telling = [call for call in calls if not (_ROUTINE.match(call) or call in said)]
    return list(dict.fromkeys(reversed(telling)))[::-1]
