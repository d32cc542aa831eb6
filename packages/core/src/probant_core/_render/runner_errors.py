"""Parses an error message of Playwright or pytest, and reduces its call log to the informative lines."""

import re
from dataclasses import dataclass
from typing import Final

from probant_core._render.logs import lines_of

_VALUE: Final = re.compile(r"(?P<word>Locator|Expected|Received|Actual)(?P<about>(?: \w+){0,2}): *(?P<value>\S.*)")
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
class RunnerError:
    """An error's first line, the values that it compares, its other lines, and its reduced call log."""

    headline: str
    values: list[tuple[str, str]]
    rest: list[str]
    calls: list[str]


def parse(text: str) -> RunnerError:
    """Splits a message into its parts. One in an unknown form has only a headline and the rest."""
    headline, *lines = lines_of(text) or ["It failed with no message."]
    values: list[tuple[str, str]] = []
    rest: list[str] = []
    calls: list[str] = []
    in_log = False
    for line in lines:
        if in_log and (line[0].isspace() or not calls):  # Older releases do not indent the first line.
            calls.append(_BULLET.sub("", line, count=1))
            continue
        in_log = line == "Call log:"
        if found := _VALUE.fullmatch(line):
            values.append(_labelled(found))
        elif not (in_log or _TIMEOUT.fullmatch(line)):
            rest.append(line)
    return RunnerError(headline.strip().removeprefix("Error: "), values, rest, _reduced(calls, values))


def _labelled(found: re.Match[str]) -> tuple[str, str]:
    label = "actual" if found["word"] == "Received" else found["word"].lower()
    about = found["about"].strip()
    return label, found["value"] if about in _PLAIN_ABOUT else f"{about} {found['value']}"


def _reduced(calls: list[str], values: list[tuple[str, str]]) -> list[str]:
    """Each line once, at its last place, without Playwright's routine and what the values already say."""
    known = [f"waiting for {value}" for label, value in values if label == "locator"]
    if any(label == "actual" for label, _ in values):
        known += filter(_SEEN.match, calls)
    informative = [call for call in calls if not (_ROUTINE.match(call) or call in known)]
    return list(dict.fromkeys(reversed(informative)))[::-1]
