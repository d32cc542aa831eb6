"""Turns a YAML parser's error into a message that says what the writer got wrong."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from probant_core._plan.reading.limits import TOO_DEEP
from probant_core._plan.reading.mistakes import Document, Span

_LONGEST_LINE = 2000
_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:''|[^'])*'"""
_BLOCK_VALUE = re.compile(r" *(?:- +)*[\w-]+: +(?P<value>\S.*?)(?: +# .*)?\s*$")
_FLOW_VALUE = re.compile(
    rf"""{_QUOTED}|(?:^|[{{,]) *[\w-]+: +(?![\s"'{{\[])(?P<value>(?:\$\{{[^{{}}]*\}}|\[[^\[\]]*\]|[^,{{}}\n])+)"""
)
_BAD_START = re.compile(r"[@`%,]|[*&](?![\w-]+(\s|$))|[|>](?![-+\d]*$)|[-?](\s|$)")
_BAD_IN_FLOW = re.compile(r"\$\{|:(?= |$)|(?:^|(?<= ))#(?! )|[\[\]]")
_STRAY_LINES = {
    r"(<{7}|={7}|>{7})(?=\s|$)": ("a merge conflict is still marked here", "resolve it, and remove the markers"),
    r"(```)": ("a Markdown fence is not YAML", "remove this line"),
    r" *(\t)": ("a tab is used to indent", "indent with spaces, here and on every other line"),
}
_ODD_SPACE = re.compile(r"[ -]*(?:[\w-]+:)?([\xa0\u2000-\u200b\u202f\u3000])")


@dataclass(frozen=True)
class _Hint:
    """A known mistake in a line. `start` counts from 0."""

    start: int
    width: int
    message: str
    remedy: str
    fixed: str | None = None
    """The line as it was probably meant."""


def report_syntax_error(error: Exception, document: Document, lines: list[str], parsed_to: int) -> bool:
    """Reports the likeliest cause of an error. Returns whether it could fix that in `lines`.

    The parser often fails a line or two after the cause, so those are searched too.
    """
    problem = getattr(error, "problem", None) or str(error)
    context = getattr(error, "context", None) or ""
    at = _span(getattr(error, "problem_mark", None), document, lines) or Span(document, parsed_to)
    opened = _span(getattr(error, "context_mark", None), document, lines) or at
    in_flow = "flow" in context
    mistake = _certain_cause(problem, context, at, lines)
    first = max(min(parsed_to, at.line, opened.line if in_flow else at.line), at.line - 50)
    suspects = () if mistake else range(first, min(at.line, len(lines)) + 1)
    for number in suspects:
        line = lines[number - 1]
        if len(line) <= _LONGEST_LINE and (hint := next(_hints(line, in_flow=in_flow), None)):
            Span(document, number, hint.start + 1, hint.width).report(hint.message, hint.remedy, is_syntax=True)
            lines[number - 1] = hint.fixed or line
            return hint.fixed is not None
    at, message, remedy = mistake or _reword(problem, context, at, opened)
    at.report(message, remedy, is_syntax=True)
    return False


def _certain_cause(problem: str, context: str, at: Span, lines: list[str]) -> tuple[Span, str, str] | None:
    if "nesting depth" in problem:  # libyaml looks ahead, and can meet its own limit before ours is reached.
        return at, *TOO_DEEP
    if "flow" in context and "got '?'" in problem:  # Only the pure-Python parser minds.
        return at, 'inside { }, "?" needs quotes', "put the text in quotes"
    if "quoted" in context and ("escape" in problem or "hex" in problem):
        column = "".join(lines[at.line - 1 : at.line]).rfind("\\", 0, at.column) + 1 or at.column
        at = replace(at, column=column, width=2)
        return at, "a backslash in double quotes starts an escape", "use 'single quotes', or double the backslash"
    for number in range(max(1, at.line - 1), min(at.line, len(lines)) + 1):
        if odd := _ODD_SPACE.match(lines[number - 1][:_LONGEST_LINE]):
            return Span(at.document, number, odd.end()), f"U+{ord(odd[1]):04X} is not a plain space", "type a plain one"
    return None


def _reword(problem: str, context: str, at: Span, opened: Span) -> tuple[Span, str, str]:
    """The parser's own error in simpler words, for when no line shows a known mistake."""
    if "quoted" in context:
        return opened, "this quote is never closed", "close it"
    if "flow" in context and "node" not in context and (opened.line < at.line or "stream end" in problem):
        return opened, "this bracket is not closed, or a comma is missing after it", "close it, or add the comma"
    if "simple key" in context:
        return opened, "this line is not a key with a value", "write key: value, with a space after the colon"
    if "block" in context or "not allowed" in problem or "document start" in problem:
        remedy = "line it up with its neighbours, and check the line above for a missing colon or dash"
        return at, "this does not fit the indentation around it", remedy
    return at, f"this is not valid YAML: {problem}", "check the brackets, commas and quotes"


def _hints(line: str, *, in_flow: bool) -> Iterator[_Hint]:
    for pattern, (message, remedy) in _STRAY_LINES.items():
        if stray := re.match(pattern, line):
            yield _Hint(stray.start(1), len(stray[1]), message, remedy)
    block = _BLOCK_VALUE.match(line)
    braces = block is not None and block["value"].startswith(("{", "["))
    if in_flow or braces:
        yield from _in_braces(line)
    if block and not in_flow:
        yield from _in_block(line, block)
    if braces and line.count("{") == line.count("}") + 1 and not line.rstrip().endswith((",", "{")):
        yield _Hint(line.index("{"), 1, "this { is never closed", "end the line with }", line.rstrip() + " }\n")


def _in_braces(line: str) -> Iterator[_Hint]:
    for match in _FLOW_VALUE.finditer(line):
        value = (match["value"] or "").rstrip()
        if bad := _BAD_IN_FLOW.search(value) or _BAD_START.match(value):
            what = "${NAME}" if bad[0] == "${" else f'"{bad[0].strip()}"'
            advice = "add the missing comma, or " if re.search(r"\S [a-z_]+: ", value) else ""
            yield _quote(line, match.start("value"), value, f"inside {{ }}, {what} needs quotes", advice)


def _in_block(line: str, block: re.Match[str]) -> Iterator[_Hint]:
    value, start = block["value"], block.start("value")
    if value[0] in "\"'":
        if not (whole := re.match(_QUOTED, value)):
            yield _Hint(start, 1, "this quote is never closed", "close it")
        elif not re.fullmatch(r",?|\s+#.*", value[whole.end() :]):
            yield _quote(line, start, value, "the text goes on after its closing quote")
    elif value[0] == "[" and re.fullmatch(r"\[[^\[\]]*\][^,#\]]+", value):
        yield _quote(line, start, value, 'text that starts with "[" needs quotes')
    elif _BAD_START.match(value):
        yield _quote(line, start, value, f'text that starts with "{value[0]}" needs quotes')
    elif value[0] not in "{[&#" and re.search(r":( |$)", value):
        advice = "put fields in { braces }, or " if re.match(r"[a-z_]+: ", value) else ""
        yield _quote(line, start, value, 'text with ": " in it needs quotes', advice)


def _quote(line: str, start: int, value: str, message: str, advice: str = "") -> _Hint:
    text = f"'{value}'" if "'" not in value and re.search(r'["\\]', value) else json.dumps(value, ensure_ascii=False)
    fixed = line[:start] + text + line[start + len(value) :]
    return _Hint(start, len(value), message, f"{advice}write {text}", fixed)


def _span(mark: Any, document: Document, lines: list[str]) -> Span | None:
    if mark is None:
        return None
    if mark.line >= len(lines) > 0:
        return Span(document, len(lines), len(lines[-1].rstrip()) + 1)
    return Span(document, mark.line + 1, mark.column + 1)
