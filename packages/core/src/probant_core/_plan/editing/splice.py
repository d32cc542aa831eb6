"""Puts a claim's text at the end of a plan's list, in the plan's own style."""

import re
from collections.abc import Mapping
from typing import Any

from probant_core._plan.editing.outline import Part, outline
from probant_core._plan.editing.serialize import Layout, block_lines, flow_lines, inline

_PLACEHOLDER = re.compile(r"\[ *\]|~|null|Null|NULL|")
_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_KEEPS_BLANK_LINES = re.compile(r"(?:[&!]\S* +)*[|>]\d?\+")


def with_claim(text: str, claim: Mapping[str, Any]) -> str:
    """The text of a valid plan, with one more claim. Raises `ValueError` if there is no place for it.

    Nothing is taken out but a `[]` or `null` that stood for the list.
    """
    top = outline(text)
    if top is None:
        end = re.search(r"(?m)^\.\.\.", text)
        return _insert(text, end.start() if end else len(text), ["claims:", *block_lines(claim, Layout())])
    claims = top.get("claims")
    if top.kind != "mapping" or (claims and claims.kind == "alias"):
        raise ValueError("its claims are not written out under claims:")
    if claims and claims.kind == "list" and not claims.is_flow:
        return _in_block_list(text, claims, claim)
    if top.is_flow or (claims and claims.kind == "list" and not _PLACEHOLDER.fullmatch(text, claims.start, claims.end)):
        return _in_flow(text, top, claims, claim)
    margin = _margin(text, top.head)
    lines = block_lines(claim, Layout(dash=len(margin) + 2))
    if claims is None:
        return _insert(text, _end_of_block(text, top, len(margin)), [f"{margin}claims:", *lines])
    text = _insert(text, _end_of_block(text, claims, len(margin)), lines)
    return text[: claims.start].rstrip(" ") + text[claims.end :] if claims.start < claims.end else text


def _in_block_list(text: str, claims: Part, claim: Mapping[str, Any]) -> str:
    layout = _layout(text, claims)
    lines = block_lines(claim, layout)
    if len(claims.children) > 1 and not _KEEPS_BLANK_LINES.match(text, claims.last().start):
        before, last = claims.children[-2:]
        if re.search(r"(?:\r\n|\r(?!\n)|\n) *[\r\n]", text[len(text[: before.end].rstrip()) : last.start]):
            lines.insert(0, "")
    return _insert(text, _end_of_block(text, claims, layout.dash), lines)


def _layout(text: str, claims: Part) -> Layout:
    dash = len(_margin(text, claims.head))
    spaces = re.compile(r"-( +)[^\s#]").match(text, _line_start(text, claims.head) + dash)
    gap = len(spaces[1]) if spaces else 1
    for item in reversed(claims.children):
        steps = item.get("steps")
        if steps and steps.kind == "list" and not steps.is_flow:
            key_column = item.children[0].start - _line_start(text, item.children[0].start)
            return Layout(dash, gap, max(0, len(_margin(text, steps.head)) - key_column))
    return Layout(dash, gap)


def _end_of_block(text: str, part: Part, indent: int) -> int:
    """The start of the line after the part, and after the comments that are indented as if they were its own."""
    last = part.last()
    if _KEEPS_BLANK_LINES.match(text, last.start):
        end = last.end
    else:
        end = _next_line(text, len(text[: last.end].rstrip("\r\n")))
    comments = re.compile(rf"(?:[ \r\n]*?(?<=[\r\n]) {{{indent + 1},}}#{_REST_OF_LINE.pattern})+").match(text, end)
    return comments.end() if comments else end


def _in_flow(text: str, top: Part, claims: Part | None, claim: Mapping[str, Any]) -> str:
    as_json = top.is_flow and all(text[key.start] == '"' for key in top.children[::2])
    own_unit = _margin(text, top.children[0].start) if top.is_flow and top.children else ""
    unit = own_unit or "  "
    one_line, lines = inline(claim, as_json=as_json), flow_lines(claim, unit, as_json=as_json)
    if claims is None:
        key = inline("claims", as_json=as_json)
        return _append(text, top, f"{key}: [{one_line}]", [f"{key}: [", *(unit + line for line in lines), "]"], unit)
    if claims.kind == "list" and not _PLACEHOLDER.fullmatch(text, claims.start, claims.end):
        return _append(text, claims, one_line, lines, unit)
    margin, newline = _margin(text, claims.start), _newline(text)
    spread = "".join(f"{newline}{margin}{unit}{line}" for line in lines) + newline + margin
    return f"{text[: claims.start]}[{spread if margin else one_line}]{text[claims.end :]}"


def _append(text: str, into: Part, one_line: str, lines: list[str], unit: str) -> str:
    """Adds to a list or mapping in brackets: as whole lines, if the closing one has a line to itself."""
    close = into.end - 1
    after = into.children[-1].end if into.children else close
    line = _line_start(text, close)
    if text[line:close].strip():
        return f"{text[:after]}{', ' if into.children else ''}{one_line}{text[after:]}"
    first = into.children[0].start if into.children else close
    has_own_line = first != close and not text[_line_start(text, first) : first].strip()
    margin = _margin(text, first) if has_own_line else text[line:close] + unit
    has_comma = "," in re.sub(r"#[^\r\n]*", "", text[after:close])
    if has_comma:
        lines = [*lines[:-1], f"{lines[-1]},"]
    text = _insert(text, line, [margin + each for each in lines])
    return f"{text[:after]},{text[after:]}" if into.children and not has_comma else text


def _insert(text: str, at: int, lines: list[str]) -> str:
    newline = _newline(text)
    lead = newline if _line_start(text, at) < at else ""
    return text[:at] + lead + "".join(line + newline for line in lines) + text[at:]


def _newline(text: str) -> str:
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def _line_start(text: str, at: int) -> int:
    return max(text.rfind("\n", 0, at) + 1, text.rfind("\r", 0, at) + 1, int(text.startswith("\ufeff")))


def _next_line(text: str, at: int) -> int:
    rest = _REST_OF_LINE.match(text, at)
    return rest.end() if rest else len(text)


def _margin(text: str, at: int) -> str:
    """The indentation of the line that holds this offset."""
    line = text[_line_start(text, at) : _next_line(text, at)]
    return line[: len(line) - len(line.lstrip(" \t"))]
