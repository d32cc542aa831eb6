"""Turns a tool call's arguments into a claim's step.

A mistake with one clear meaning is accepted. Any other raises `ValueError`, saying what to pass instead.
"""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any, Final, Literal

from probant_agent.tools import KINDS, LOCATOR, TOOLS
from probant_core.ports import StepData

Arguments = dict[str, Any]

_FIELDS: Final = {tool.name: tuple(tool.schema["properties"]) for tool in TOOLS}
_ALIASES: Final = {
    "navigate": {"url": "path"},
    "assert": {"url": "value", "type": "kind"},
    "finish": {"ids": "evidence", "assertions": "evidence", "reason": "summary"},
}
_UNNAMED_ROLES: Final = frozenset(
    {"alert", "article", "blockquote", "code", "definition", "listitem", "log", "note", "paragraph", "row", "status"}
)
"""Roles whose `name`, as a model gives it, is nearly always the text that they show."""

_WITHIN: Final = re.compile(r'(?P<role>[a-z]+)(?:\s*:\s*(?P<text>.+)|\s+"(?P<name>.+)")?', re.DOTALL)


def read(tool: str, given: Mapping[str, Any] | str) -> Arguments:
    """Parses a call's arguments and drops the empty ones: numbers as integers, ids as a list, and the rest as text."""
    if tool not in _FIELDS:
        raise ValueError(f"There is no such tool. Use one of {', '.join(_FIELDS)}.")
    known = (*_FIELDS[tool], *LOCATOR) if tool == "press" else _FIELDS[tool]
    arguments: Arguments = {}
    for written, value in _mapping(given).items():
        name = _ALIASES.get(tool, {}).get(written, written)
        if value is None or (value in ("", [], {}) and (name != "value" or name in arguments)):
            continue
        if name not in known:
            raise ValueError(f"{tool} has no argument {written[:40]!r}. It takes {', '.join(_FIELDS[tool])}.")
        arguments[name] = _value(name, value)
    return arguments


def _mapping(given: object) -> Mapping[str, Any]:
    if isinstance(given, str):
        try:
            given = json.loads(given.strip() or "{}")
        except (ValueError, RecursionError):
            raise ValueError("The arguments are not valid JSON. Send one JSON object.") from None
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ValueError("The arguments must be one JSON object.")
    return given


def _value(name: str, value: object) -> object:
    if name == "evidence":
        written = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        return list(dict.fromkeys(word[:20] for word in re.findall(r"\w+", written.lower())))
    if name in ("nth", "count", "part"):
        if not (number := re.fullmatch(r"(-?[0-9]{1,9})(\.0*)?", str(value).strip())):
            raise ValueError(f"{name} must be a whole number, such as 2.")
        return int(number[1])
    if isinstance(value, list | Mapping):
        raise ValueError(f"{name} must be one string, not a list or an object.")
    # JSON can spell half a surrogate pair, which no file or socket will take.
    return value.encode(errors="replace").decode() if isinstance(value, str) else json.dumps(value)


def verdict(arguments: Arguments) -> Literal["pass", "fail"]:
    """The verdict that a `finish` call gives."""
    match arguments.get("verdict", "").strip().lower():
        case "pass" | "passed":
            return "pass"
        case "fail" | "failed":
            return "fail"
    raise ValueError('finish needs a verdict, "pass" or "fail", and evidence such as ["a1"].')


def action(tool: str, arguments: Arguments, named: Collection[str] = ()) -> StepData:
    """The step for `navigate`, `click`, `fill` or `press`. `named` holds the roles that the page has given names."""
    if tool == "navigate":
        return {"goto": {"path": _required(arguments, "path", 'navigate needs a path, such as "/settings".')}}
    if tool == "click":
        return {"click": _locator(arguments, named)}
    if tool == "fill":
        value = _required(arguments, "value", 'fill needs a value: what to type or choose, or "" to clear the field.')
        return {"fill": _field(arguments, named) | {"value": value}}
    key = _required(arguments, "key", 'press needs a key, such as "Enter".')
    target = _field(arguments, named) if arguments.keys() - {"key", "nth"} else {}
    return {"press": target | {"key": key}}


def check(arguments: Arguments, named: Collection[str] = ()) -> StepData:
    """The step for `assert`."""
    match kind := arguments.get("kind", "").strip().lower():
        case "visible" | "hidden":
            if arguments.get("value"):
                raise ValueError(f"{kind} takes no value. Pass text for what the page shows, or use kind value.")
            found = _locator(arguments, named)
            if found.keys() == {"text"}:
                return {"expect_text" if kind == "visible" else "expect_no_text": found}
            return {f"expect_{kind}": found}
        case "value":
            value = _required(arguments, "value", "Pass value: all that the field should hold.")
            return {"expect_value": _field(arguments, named) | {"value": value}}
        case "count":
            count = _required(arguments, "count", "Pass count: how many matches should be visible.")
            every = {name: value for name, value in arguments.items() if name != "nth"}
            return {"expect_count": _locator(every, named) | {"count": count}}
        case "url":
            if not (url := arguments.get("value") or arguments.get("text")):
                raise ValueError('Pass value: a part of the address, such as "/settings".')
            return {"expect_url": {"url": url}}
    raise ValueError(f"assert needs a kind: one of {', '.join(KINDS)}.")


def _required(arguments: Arguments, name: str, message: str) -> Any:
    if name not in arguments:
        raise ValueError(message)
    return arguments[name]


def _field(arguments: Arguments, named: Collection[str]) -> Arguments:
    """A locator for a form control, whose name is its label."""
    if "name" in arguments and "role" not in arguments:
        arguments = {"label": arguments["name"]} | {key: value for key, value in arguments.items() if key != "name"}
    return _locator(arguments, named)


def _locator(arguments: Arguments, named: Collection[str]) -> Arguments:
    found = _strategy(arguments, named)
    if (text := arguments.get("text")) and text not in found.values():
        found["has_text"] = text
    if "within" in arguments:
        found["within"] = _within(arguments["within"], named)
    if "nth" in arguments:
        found["nth"] = arguments["nth"]
    return found


def _strategy(arguments: Arguments, named: Collection[str]) -> Arguments:
    """How to find the element. A step takes one way, so of several this keeps the most specific."""
    role = arguments.get("role", "").strip().lower()
    if role == "text":  # The outline lists loose text under this word, which is no ARIA role.
        role = ""
        if "name" in arguments:
            arguments = {"text": arguments["name"]} | arguments
    if role and "name" in arguments:
        return _by_role(role, arguments["name"], named)
    for way in ("label", "placeholder"):
        if way in arguments:
            return {way: arguments[way]}
    if role:
        return {"role": role}
    if "text" in arguments:
        return {"text": arguments["text"]}
    if "name" in arguments:
        raise ValueError('name needs a role, as in {"role": "button", "name": "Save"}. For plain text, pass text.')
    raise ValueError("Say which element: pass role and name, or label, placeholder or text.")


def _by_role(role: str, name: str, named: Collection[str]) -> Arguments:
    return {"role": role, "has_text" if role in _UNNAMED_ROLES and role not in named else "name": name}


def _within(written: str, named: Collection[str]) -> Arguments:
    """A container, written as the outline lists it: `dialog`, `form "Sign in"` or `row: Milk`."""
    if not (match := _WITHIN.fullmatch(written.strip())):
        raise ValueError("within is a role, and then any text that it holds: such as `row: Milk` or `dialog`.")
    if match["name"]:
        return _by_role(match["role"], match["name"], named)
    if match["text"]:
        # The bars between a row's cells are the outline's, and not on the page.
        return {"role": match["role"], "has_text": match["text"].split(" | ")[0].strip('"')}
    return {"role": match["role"]}
