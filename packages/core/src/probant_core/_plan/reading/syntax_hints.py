"""Turns a YAML parser's error into a message that says what the writer got wrong."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from probant_core._plan.reading.limits import TOO_DEEP
from probant_core._plan.reading.nodes import Span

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
    r"```": ("a Markdown fence is not YAML", "remove this line"),
    r" *\t": ("a tab is used to indent", "indent with spaces, here and on every other line"),
}
_ODD_SPACE = re.compile(r"[ -]*(?:[\w-]+:)?([\xa0\u2000-\u200b\u202f\u3000])")


@dataclass(frozen=True)
class SyntaxHint:
    """A mistake in the YAML itself."""

    at: Span
    message: str
    remedy: str
    fixed: str | None = None
    """The line as it was probably meant."""


def diagnose(error: Exception, lines: list[str], parsed_to: int) -> SyntaxHint:
    """The likeliest cause of an error. The parser often fails a line or two after it, so those are searched too."""
    problem = getattr(error, "problem", None) or str(error)
    context = getattr(error, "context", None) or ""
    at = _span(getattr(error, "problem_mark", None), lines) or Span(parsed_to, 1, 1)
    opened = _span(getattr(error, "context_mark", None), lines) or at
    in_flow = "flow" in context
    if "nesting depth" in problem:  # libyaml looks ahead, and can meet its own limit before ours is reached.
        return SyntaxHint(at, *TOO_DEEP)
    if in_flow and "got '?'" in problem:  # Only the pure-Python parser minds.
        return SyntaxHint(at, 'inside { }, "?" needs quotes', "put the text in quotes")
    if "quoted" in context and ("escape" in problem or "hex" in problem):
        at = Span(at.line, "".join(lines[at.line - 1 : at.line]).rfind("\\", 0, at.column) + 1 or at.column, 2)
        remedy = "use 'single quotes', or double the backslash"
        return SyntaxHint(at, "a backslash in double quotes starts an escape", remedy)
    for number in range(max(1, at.line - 1), min(at.line, len(lines)) + 1):
        if odd := _ODD_SPACE.match(lines[number - 1][:_LONGEST_LINE]):
            at = Span(number, odd.end())
            return SyntaxHint(at, f"U+{ord(odd[1]):04X} is not a plain space", "type a plain one")
    first = min(parsed_to, at.line, opened.line if in_flow else at.line)
    for number in range(max(first, at.line - 50), min(at.line, len(lines)) + 1):
        line = lines[number - 1]
        if len(line) <= _LONGEST_LINE and (hint := next(_hints(line, number, in_flow=in_flow), None)):
            return hint
    return _reword(problem, context, at, opened)


def _reword(problem: str, context: str, at: Span, opened: Span) -> SyntaxHint:
    """The parser's own error in simpler words, for when no line shows a known mistake."""
    if "quoted" in context:
        return SyntaxHint(opened, "this quote is never closed", "close it")
    if "flow" in context and "node" not in context and (opened.line < at.line or "stream end" in problem):
        remedy = "close it, or add the comma"
        return SyntaxHint(opened, "this bracket is not closed, or a comma is missing after it", remedy)
    if "simple key" in context:
        remedy = "write key: value, with a space after the colon"
        return SyntaxHint(opened, "this line is not a key with a value", remedy)
    if "block" in context or "not allowed" in problem or "document start" in problem:
        remedy = "line it up with its neighbours, and check the line above for a missing colon or dash"
        return SyntaxHint(at, "this does not fit the indentation around it", remedy)
    return SyntaxHint(at, f"this is not valid YAML: {problem}", "check the brackets, commas and quotes")


def _hints(line: str, number: int, *, in_flow: bool) -> Iterator[SyntaxHint]:
    for pattern, (message, remedy) in _STRAY_LINES.items():
        if stray := re.match(pattern, line):
            start = len(stray[0]) - len(stray[0].lstrip(" "))
            yield SyntaxHint(Span(number, start + 1, stray.end() - start), message, remedy)
    block = _BLOCK_VALUE.match(line)
    braces = block is not None and block["value"].startswith(("{", "["))
    if in_flow or braces:
        yield from _in_braces(line, number)
    if block and not in_flow:
        yield from _in_block(line, number, block)
    if braces and line.count("{") == line.count("}") + 1 and not line.rstrip().endswith((",", "{")):
        at = Span(number, line.index("{") + 1, 1)
        yield SyntaxHint(at, "this { is never closed", "end the line with }", line.rstrip() + " }\n")


def _in_braces(line: str, number: int) -> Iterator[SyntaxHint]:
    for match in _FLOW_VALUE.finditer(line):
        value = (match["value"] or "").rstrip()
        if bad := _BAD_IN_FLOW.search(value) or _BAD_START.match(value):
            what = "${NAME}" if bad[0] == "${" else f'"{bad[0].strip()}"'
            advice = "add the missing comma, or " if re.search(r"\S [a-z_]+: ", value) else ""
            yield _quote(line, number, match.start("value"), value, f"inside {{ }}, {what} needs quotes", advice)


def _in_block(line: str, number: int, block: re.Match[str]) -> Iterator[SyntaxHint]:
    value, start = block["value"], block.start("value")
    if value[0] in "\"'":
        if not (whole := re.match(_QUOTED, value)):
            yield SyntaxHint(Span(number, start + 1, 1), "this quote is never closed", "close it")
        elif not re.fullmatch(r",?|\s+#.*", value[whole.end() :]):
            yield _quote(line, number, start, value, "the text goes on after its closing quote")
    elif value[0] == "[" and re.fullmatch(r"\[[^\[\]]*\][^,#\]]+", value):
        yield _quote(line, number, start, value, 'text that starts with "[" needs quotes')
    elif _BAD_START.match(value):
        yield _quote(line, number, start, value, f'text that starts with "{value[0]}" needs quotes')
    elif value[0] not in "{[&#" and re.search(r":( |$)", value):
        advice = "put fields in { braces }, or " if re.match(r"[a-z_]+: ", value) else ""
        yield _quote(line, number, start, value, 'text with ": " in it needs quotes', advice)


def _quote(line: str, number: int, start: int, value: str, message: str, advice: str = "") -> SyntaxHint:
    text = f"'{value}'" if "'" not in value and re.search(r'["\\]', value) else json.dumps(value, ensure_ascii=False)
    fixed = line[:start] + text + line[start + len(value) :]
    return SyntaxHint(Span(number, start + 1, len(value)), message, f"{advice}write {text}", fixed)


def _span(mark: object, lines: list[str]) -> Span | None:
    line, column = getattr(mark, "line", None), getattr(mark, "column", 0)
    if line is None:
        return None
    if line >= len(lines) > 0:
        return Span(len(lines), len(lines[-1].rstrip()) + 1, 1)
    return Span(line + 1, column + 1, 1)
