"""Turns a plan's texts, URLs and globs into the source of JavaScript regular expressions."""

import re
from urllib.parse import quote

PLACEHOLDER = "\ud800"
"""Marks the place of a variable in a text. It is half a character, so no plan can hold it."""


def text_pattern(text: str) -> str:
    """Matches the text, but not inside a longer number: "2 unread" is not in "12 unread"."""
    before = r"(?<!\d[.,]?)" if re.match(r"\s*\d", text) else ""
    after = r"(?![.,]?\d)" if re.search(r"\d\s*$", text) else ""
    return before + r"\s+".join(map(_escape, text.split())) + after


def wildcard_pattern(text: str, star: str = ".*") -> str:
    """Matches the text, with `star` in place of each `*`."""
    return star.join(map(_escape, re.split(r"\*+", text)))


def url_pattern(url: str) -> str:
    """Matches as `expect_url` does: a path is not sought in the host or the query, and anything else is."""
    if not url.startswith("/") or url.startswith("//"):
        return wildcard_pattern(_encode(url))
    path, mark, query = _encode(url).partition("?")
    end = r"(?!\d)" if url[-1].isdigit() else ""
    return r"^\w+://[^?]*" + wildcard_pattern(path, "[^?]*") + wildcard_pattern(mark + query) + end


def glob_pattern(glob: str) -> str:
    """Matches a URL that ends like the glob, with any query unless the glob has one."""
    path, mark, query = _encode(glob).partition("?")
    start = ".*".join(wildcard_pattern(part, "[^/?]*") for part in re.split(r"\*{2,}", path))
    return start + (wildcard_pattern(mark + query) + "$" if mark else r"(\?|$)")


def _escape(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)


def _encode(url: str) -> str:
    return re.sub(f"[^!-~{PLACEHOLDER}]", lambda match: quote(match[0]), url)
