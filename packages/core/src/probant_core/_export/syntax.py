"""Writing TypeScript. Text from a plan enters the file only through `string`, `template`, `regex` and `comment`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PYTHON_ONLY = re.compile(r"\\[AZNUa]|\(\?(?![:=!]|<[=!\w])|[*+?}]\+|\{,|\[\^?\]")


class NotCarriedError(Exception):
    """A step has no faithful translation. The message says why."""


def string(text: str) -> str:
    """A string literal."""
    return _printable(json.dumps(text, ensure_ascii=False))


def template(texts: Sequence[str], expressions: Sequence[str]) -> str:
    """A template literal, with an expression between each text and the next."""
    safe = [re.sub(r"[\\`]|\$(?=\{)", r"\\\g<0>", text) for text in texts]
    rest = "".join(f"${{{code}}}{_printable(text)}" for code, text in zip(expressions, safe[1:], strict=True))
    return f"`{_printable(safe[0])}{rest}`"


def comment(text: str) -> str:
    """A comment of one line."""
    return f"// {_printable(text)}".rstrip()


def regex(pattern: str) -> str:
    """One of Python's regular expressions as one of JavaScript's."""
    start = re.match(r"\(\?([ims]+)\)", pattern)
    flags = "".join(sorted(set(start[1]))) if start else ""
    source = pattern[start.end() if start else 0 :].replace("(?P<", "(?<")
    if _PYTHON_ONLY.search(re.sub(r"\\[^AZNUa]", "x", source)):
        raise NotCarriedError("its pattern uses syntax that JavaScript lacks")
    if not source or not source.isprintable():
        return f"new RegExp({string(source)}, {string(flags)})"
    return "/" + re.sub(r"\\.|/", lambda match: r"\/" if match[0] == "/" else match[0], source) + f"/{flags}"


def key(name: str) -> str:
    """The key of a property. Written plainly, `__proto__` would set the prototype."""
    if name == "__proto__":
        return f"[{string(name)}]"
    return name if _NAME.fullmatch(name) else string(name)


def record(fields: Mapping[str, str | None]) -> str:
    """An object literal of the fields that have a value. Keys and values are code."""
    pairs = ", ".join(f"{name}: {value}" for name, value in fields.items() if value is not None)
    return f"{{ {pairs} }}" if pairs else "{}"


def options(**fields: str | None) -> str | None:
    """The same, or nothing if it would be empty."""
    return record(fields) if any(fields.values()) else None


def array(items: Iterable[str]) -> str:
    """An array literal."""
    return f"[{', '.join(items)}]"


def call(function: str, *arguments: str | None) -> str:
    """A call. Missing arguments are dropped from the end, and `undefined` elsewhere."""
    given = list(arguments)
    while given and given[-1] is None:
        given.pop()
    return f"{function}({', '.join(argument or 'undefined' for argument in given)})"


def milliseconds(seconds: float) -> str:
    """A time-out. It is never 0, which Playwright takes for no limit."""
    ms = max(1, round(seconds * 1000))
    return f"{ms:_}" if ms >= 10_000 else str(ms)


def block(opening: str, lines: Iterable[str], closing: str) -> list[str]:
    """Lines, indented between two others."""
    return [opening, *(f"  {line}" if line else "" for line in lines), closing]


def _printable(text: str) -> str:
    return "".join(
        c if c.isprintable() else f"\\u{{{ord(c):x}}}" if ord(c) > 0xFFFF else f"\\u{ord(c):04x}" for c in text
    )
