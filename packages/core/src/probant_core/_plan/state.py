"""A sign-in that was saved beforehand, as a Playwright storage state."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from probant_core._plan.reading.mistakes import quoted
from probant_core._plan.reading.nodes import Node, text_of
from probant_core._schema.base import Source
from probant_core._schema.bounded import read_json_text

LOGIN = "login"
MAX_STATE_MEGABYTES = 50
OWN_KEY = "probant"
"""The key under which probant keeps its own data in a storage state. Playwright ignores it."""

_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_COOKIE_RULES: dict[str, Callable[[Any], object]] = {
    "name": lambda name: not re.search(r"[\0-\x1f\x7f;=]", name),
    "value": lambda value: not re.search(r"[\0-\x1f\x7f;]", value),
    "url": lambda url: isinstance(url, str) and re.match(r"https?://(?:[\w.-]+|\[[\d:]+\])(?::\d+)?(?:[/?]|$)", url),
    "domain": lambda domain: isinstance(domain, str),
    "path": lambda path: isinstance(path, str),
    "expires": lambda seconds: type(seconds) in (int, float) and -1 <= seconds < 253_402_300_800,
    "httpOnly": lambda flag: isinstance(flag, bool),
    "secure": lambda flag: isinstance(flag, bool),
    "sameSite": lambda rule: rule in ("Strict", "Lax", "None"),
}
"""What a browser takes in each field. The bound on `expires` is the year 10000, which milliseconds would pass."""
_REMEDY = "write login, the path of a file, or ${NAME} for a variable that holds the state or its path"


@dataclass(frozen=True)
class State:
    """Where a saved sign-in comes from."""

    source: Source = field(compare=False)
    given: str
    """`login` for what `probant login` saved, `${NAME}`, or a path from the project root."""

    @property
    def is_login(self) -> bool:
        """Whether it is the one that `probant login` saved."""
        return self.given == LOGIN

    @property
    def variable(self) -> str | None:
        """The environment variable that holds the JSON or a path, if it names one."""
        return found[1] if (found := _VARIABLE.fullmatch(self.given)) else None


def parse_state(text: str) -> dict[str, Any]:
    """The `cookies` and `origins` of a storage state. Raises `ValueError`, whose message never quotes the text."""
    try:
        state = json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON" if text.strip() else "it is empty") from None
    if not isinstance(state, dict) or not state.keys() & {"cookies", "origins"}:
        raise ValueError('it has neither "cookies" nor "origins"')
    cookies = _entries(state, "cookies", "name", "value")
    for cookie in cookies:
        if not (_has_text(cookie, "url") or _has_text(cookie, "domain", "path")):
            raise ValueError('a cookie lacks its "domain" or "path"')
        for key, is_valid in _COOKIE_RULES.items():
            if key in cookie and not is_valid(cookie[key]):
                raise ValueError(f'a cookie has a wrong "{key}"')
    if not _is_valid_own_part(state.get(OWN_KEY, {})):
        raise ValueError(f'its "{OWN_KEY}" part is damaged')
    origins = _entries(state, "origins", "origin")
    origins = [origin | {"localStorage": _entries(origin, "localStorage", "name", "value")} for origin in origins]
    return {"cookies": cookies, "origins": origins}


def read_state(node: Node, root: Path | None) -> State | None:
    """What a `state` key asks for. Given the project root, a file that it names is checked too, if it exists."""
    given = text_of(node).strip()
    if given.lower() in ("", "false"):
        return None
    state = State(node.source, LOGIN if given.lower() == "true" else given)
    if state.is_login or state.variable:
        return state
    if given.startswith("{"):
        node.report("a state holds secrets, and cannot be written into the plan", _REMEDY)
    elif "${" in given:
        node.report("state cannot mix ${NAME} with other text", _REMEDY)
    elif root and (problem := _problem_in(root / given)):
        remedy = "save one with Playwright's storageState, or write state: login and run `probant login`"
        node.report(f"{quoted(given)} is not a Playwright storage state: {problem}", remedy)
    return state


def _problem_in(path: Path) -> str | None:
    try:
        parse_state(read_json_text(path, MAX_STATE_MEGABYTES))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None  # That blocks the run, and is no mistake of the plan's.
    except OSError as error:
        return error.strerror
    except ValueError as error:
        return str(error)
    return None


def _entries(owner: dict[str, Any], key: str, *needed: str) -> list[dict[str, Any]]:
    entries = owner.get(key, [])
    if not isinstance(entries, list):
        raise ValueError(f'"{key}" is not a list')
    if not all(_has_text(entry, *needed) for entry in entries):
        raise ValueError(f'an entry of "{key}" lacks its ' + " or ".join(f'"{name}"' for name in needed))
    return entries


def _is_valid_own_part(own: object) -> bool:
    if not isinstance(own, dict) or not all(isinstance(own.get(key), str | None) for key in ("origin", "page")):
        return False
    session = own.get("session") or {}
    return isinstance(session, dict) and all(isinstance(items, dict) for items in session.values())


def _has_text(entry: object, *names: str) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(name), str) for name in names)
