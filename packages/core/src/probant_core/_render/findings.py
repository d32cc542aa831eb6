"""The shape in which any kind of check explains itself, and that shape as indented text."""

import textwrap
from dataclasses import dataclass
from typing import Literal

from probant_core._render.escape import clip, plain

_LINE = 220
_VALUE = 420


@dataclass(frozen=True)
class Finding:
    """One thing that was seen: a headline, where it happened, labelled values, lines quoted as they came, and source.

    The HTML report has its own way to show an `assertion` that failed, and a `pointer`, which is there to guide.
    """

    role: Literal["fault", "log", "step", "assertion", "clue", "pointer"]
    headline: str
    where: str = ""
    values: tuple[tuple[str, str], ...] = ()
    quote: tuple[str, ...] = ()
    code: tuple[str, ...] = ()


@dataclass(frozen=True)
class Explanation:
    """Why a check did not pass, cause first, and what was too much to show, such as `9 log lines`."""

    findings: tuple[Finding, ...] = ()
    left_out: tuple[str, ...] = ()


def as_lines(explanation: Explanation, room: int = 1) -> list[str]:
    """Plain lines, each cut to a length that `room` multiplies."""
    lines: list[str] = []
    for finding in explanation.findings:
        headline = f"{clip(finding.headline, _LINE * room)} {clip(finding.where, 2 * _LINE * room)}".rstrip()
        lines.append(f"{headline}:" if finding.role == "log" and finding.quote else headline)
        lines += [f"  {line}" for line in listed(finding.code, room)]
        lines += [f"  {label}: {clip(value, _VALUE * room)}" for label, value in finding.values]
        lines += [f"  {line}" for line in quoted(finding.quote, room)]
    if explanation.left_out:
        lines.append(f"left out: {', '.join(explanation.left_out)}")
    return [plain(line) for line in lines]


def listed(code: tuple[str, ...], room: int = 1) -> list[str]:
    """Lines of source, cut to length, with their columns kept."""
    return [line[: len(line) - len(line.lstrip(" "))][:12] + clip(line, _LINE * room) for line in code]


def quoted(lines: tuple[str, ...] | list[str], room: int = 1) -> list[str]:
    """Lines of a log, cut to length, with only the indent that sets them apart from each other."""
    dedented = textwrap.dedent("\n".join(lines).expandtabs(2)).splitlines()
    return [" " * min(len(line) - len(line.lstrip()), 8) + clip(line, _LINE * room) for line in dedented]
