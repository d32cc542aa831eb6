"""Finds out which commit the app runs, and compares it with the expected one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from probant_core._schema.manifest import Build

if TYPE_CHECKING:  # It loads httpx, and a run checks --preview-commit here before it launches the browser.
    from probant_core._app.reply import Reply

PAGE_LIMIT = 512 * 1024

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
# Comments and scripts are matched only to be passed over. One that never closes runs to the end, as in a browser.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|textarea)\b.*?(?:</\1|\Z)|<meta[\s/](?P<attributes>[^<>]{0,2000})>",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=/"']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]*)))?""")


def as_commit(text: str) -> str | None:
    """The text in lower case, if it is seven or more hex digits."""
    text = text.strip().lower()
    return text if _COMMIT.fullmatch(text) else None


def same_commit(one: str, other: str) -> bool:
    """Whether two ids, of which either may be shortened, agree."""
    return one.startswith(other) or other.startswith(one)


def reported_build(replies: Sequence[Reply]) -> Build:
    """The commit in a header of any hop, the last first, or else in a meta tag of the last. It is not judged yet."""
    for reply in reversed(replies):
        for value in reply.headers.get_list("x-commit-sha", split_commas=True):
            if commit := as_commit(value):
                return Build(status="unknown", commit=commit, source="header")
    for match in _MARKUP.finditer(replies[-1].text[:PAGE_LIMIT]):
        pairs = _ATTRIBUTE.findall(match["attributes"] or "")
        meta = {key.lower(): "".join(values) for key, *values in pairs}
        if meta.get("name", "").lower() == "commit-sha" and (commit := as_commit(meta.get("content", ""))):
            return Build(status="unknown", commit=commit, source="meta")
    return Build(status="unknown")


def judge_build(build: Build, expected: str | None) -> Build:
    """Compares the build's commit with the expected one. Its status is unknown unless there are both."""
    status = "unknown"
    if build.commit and expected:
        status = "confirmed" if same_commit(build.commit, expected.lower()) else "mismatched"
    return build.model_copy(update={"status": status, "expected": expected})
