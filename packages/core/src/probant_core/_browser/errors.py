"""Reading Playwright's errors."""

import re

from playwright import async_api as pw

_MOVED = re.compile(
    r"context was destroyed|navigat|has been closed|detached|Cannot find context|Promise was collected|Not attached",
    re.IGNORECASE,
)
_OBSTACLE = re.compile(r"- (<.+ intercepts pointer events|element is (?:not \w+|outside of the viewport))")


def page_moved(error: pw.Error) -> bool:
    """Whether the call failed only because its document or tab was replaced."""
    first = error.message.partition("\n")[0]
    return _MOVED.search(first) is not None and "selector" not in first  # It may quote one, such as `.navigation[`.


def plain_error(error: pw.Error) -> str:
    """The message without the name of the call, and without its log."""
    return re.sub(r"^\w+\.\w+: (Error: )?", "", error.message).partition("\n")[0]


def obstacle(error: pw.Error) -> str | None:
    """What an action that ran out of time was last waiting for."""
    found: list[str] = _OBSTACLE.findall(error.message)
    if not found:
        return None
    cover = re.match(r"<[^>]*>", found[-1])
    return f"it is covered by {cover[0]}" if cover else found[-1].replace("element", "it", 1)
