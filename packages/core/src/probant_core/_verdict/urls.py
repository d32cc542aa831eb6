"""Matching addresses: `expect_url`, and the globs of `mock`, `allow` and `expect_request`."""

import re
from functools import lru_cache
from itertools import starmap
from urllib.parse import unquote, unquote_plus, urlsplit

from probant_core._schema.manifest import Mismatch
from probant_core._verdict.mismatch import quote

_SIGN_IN = re.compile(r"/(log|sign)[-_]?in\b", re.IGNORECASE)


def path_of(url: str) -> str:
    """The address without its origin."""
    return re.sub(r"^[a-z]+://[^/?#]*", "", url) or "/"


def url_mismatch(wanted: str, url: str, home: str) -> Mismatch | None:
    """How the page's address falls short of `expect_url`. `home` is the app's root."""
    hint = ""
    if wanted == "/":
        if urlsplit(url)._replace(query="", fragment="").geturl().rstrip("/") == home.rstrip("/"):
            return None
        hint = "`/` is the app's root and nothing else. Write `/*` for any page."
    elif not wanted.startswith("/") or wanted.startswith("//"):
        if _found(wanted, url):
            return None
    elif _is_sign_in_page_for(wanted, url):
        hint = "Rule 6: this is the sign-in page, which only leads on to that path."
    elif _path_found(wanted, url):
        return None
    elif _found(wanted, urlsplit(url).query):
        hint = "Rule 6: a path does not match inside the query. Drop the leading / to match anywhere."
    shown = path_of(url) if wanted.startswith("/") and urlsplit(url).netloc == urlsplit(home).netloc else url
    return Mismatch(expected=quote(wanted), actual=quote(shown), hint=hint)


def _is_sign_in_page_for(wanted: str, url: str) -> bool:
    """Whether it is a sign-in page below the wanted path, as `/admin/login/?next=/admin/` is."""
    parts = urlsplit(url)
    below = _SIGN_IN.search(parts.path.partition(wanted.rstrip("/"))[2])
    return bool(below) and not _SIGN_IN.search(wanted) and _found(wanted, parts.query)


def _wildcards(text: str, character: str) -> str:
    """A pattern in which `*` is any run of that character. Only the last one backtracks, so it takes linear time."""
    first, *rest = map(re.escape, re.split(r"\*+", text))
    middle = "".join(f"(?>{character}*?{part})" for part in rest[:-1])
    return first + middle + "".join(f"{character}*{part}" for part in rest[-1:])


def holds(text: str, wanted: str) -> bool:
    """Whether the text holds what is wanted, in which `*` stands for anything."""
    return re.match(_wildcards(f"*{wanted}", "."), text, re.DOTALL) is not None


def _found(wanted: str, url: str) -> bool:
    return any(holds(form, wanted) for form in _forms(url))


def _forms(url: str) -> tuple[str, ...]:
    """The URL as it is sent, and as a person would write it: a form sends the spaces of a query as `+`."""
    path, mark, query = url.partition("?")
    return tuple(dict.fromkeys((url, unquote(url), unquote(path) + mark + unquote_plus(query))))


def _path_found(wanted: str, url: str) -> bool:
    """Whether it is in the path or in a hash route. A number at its end must be the whole number."""
    path, *rest = re.split(r"(?=[?#])", wanted, maxsplit=1)
    pattern = _wildcards(f"*{path}", "[^?]") + _wildcards("".join(rest), ".")
    if wanted[-1].isdigit():
        pattern += r"(?!\d)"
    places = (path_of(url), urlsplit(url).fragment)
    return any(re.match(pattern, form) for place in places for form in _forms(place))


def glob_matches(pattern: str, url: str, *, any_query: bool = False) -> bool:
    """Whether the whole address fits. `*` stays within a segment, though it takes in a query; `**` does not."""
    url = url.partition("#")[0]
    forms = (url, url.partition("?")[0]) if any_query and "?" not in pattern else (url,)
    return any(_glob(pattern).fullmatch(text) for form in forms for text in _forms(form))


@lru_cache(maxsize=256)
def _glob(pattern: str) -> re.Pattern[str]:
    path, mark, query = pattern.partition("?")
    parts = re.split(r"(\*+)", path)

    def translate(place: int, part: str) -> str:
        if part != "*":
            return ".*" if part.startswith("**") else re.escape(part)
        in_last_segment = "/" not in "".join(parts[place:])
        return r"[^/?]*(?:\?.*)?" if in_last_segment else "[^/?]*"

    return re.compile("".join(starmap(translate, enumerate(parts))) + re.escape(mark) + _wildcards(query, "."), re.S)
