"""Describes an exception for the journal: its message, and the place in the project that raised it."""

from __future__ import annotations

import linecache
import re
import traceback
from pathlib import Path
from typing import Any

import pytest

_LIBRARY = re.compile(r"[/\\](?:site|dist)-packages[/\\]|^<")
_MAX_MESSAGE = 50_000
_CONTEXT_LINES = 2


def describe_errors(raised: BaseException | None, report: pytest.TestReport, item: pytest.Item) -> list[dict[str, Any]]:
    """One error, or one for each of a group, as soft assertions and teardowns raise them."""
    if raised is None or isinstance(raised, pytest.FixtureLookupError):
        return [{"message": _marked_lines(report.longreprtext)}]
    if type(raised).__name__.endswith("ExceptionGroup"):
        return [error for inner in getattr(raised, "exceptions", ()) for error in describe_errors(inner, report, item)]
    message = f"{type(raised).__name__}: {raised}" if str(raised) else type(raised).__name__
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(raised.__traceback__)]
    own = [(file, line) for file, line in frames if _is_in_project(file, item)]
    return [{"message": message[:_MAX_MESSAGE], **(_place(*own[-1]) if own else {})}]


def describe_collection_error(report: pytest.CollectReport, root: Path) -> dict[str, Any]:
    """The error of a test file that could not be imported."""
    file = report.nodeid.partition("::")[0]
    lines = re.findall(rf'{re.escape(Path(file).name)}(?::|", line )(\d+)', report.longreprtext)
    message = _marked_lines(report.longreprtext)
    if lines:
        return {"message": message, **_place(str(root / file), int(lines[-1]))}
    return {"message": f"{file}: {message}" if file else message}


def _is_in_project(file: str, item: pytest.Item) -> bool:
    path = Path(file)
    return path == item.path or (item.config.rootpath in path.parents and not _LIBRARY.search(file))


def _marked_lines(text: str) -> str:
    """The error itself, which pytest marks with an E among the lines of its traceback."""
    marked = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
    if marked and marked[0].startswith('File "'):  # A syntax error, whose place is reported separately.
        marked = marked[-1:]
    return ("\n".join(marked) or text)[:_MAX_MESSAGE]


def _place(file: str, line: int) -> dict[str, Any]:
    first = max(line - _CONTEXT_LINES, 1)
    around = enumerate(linecache.getlines(file)[first - 1 : line + _CONTEXT_LINES], first)
    width = len(str(line + _CONTEXT_LINES))
    snippet = "\n".join(f"{'>' if at == line else ' '} {at:>{width}} | {text}".rstrip() for at, text in around)
    return {"location": {"file": file, "line": line}, "snippet": snippet}
