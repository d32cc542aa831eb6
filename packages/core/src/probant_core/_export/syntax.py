"""Writes TypeScript. Text from a plan enters the file only through `string`, `template`, `regex` and `comment`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence


def string(text: str) -> str:
    """A string literal."""
    return _printable(json.dumps(text, ensure_ascii=False))


def template(texts: Sequence[str], expressions: Sequence[str]) -> str:
    """A template literal, with an expression between each text and the next."""
    safe = [_printable(re.sub(r"[\\`]|\$(?=\{)", r"\\\g<0>", text)) for text in texts]
    rest = "".join(f"${{{code}}}{text}" for code, text in zip(expressions, safe[1:], strict=True))
    return f"`{safe[0]}{rest}`"


def comment(text: str) -> str:
    """A comment of one line."""
    return f"// {_printable(text)}".rstrip()


def regex(source: str, flags: str = "") -> str:
    """A regular expression, from its source in JavaScript's syntax."""
    if not source or not source.isprintable():
        return f"new RegExp({string(source)}, {string(flags)})"
    return "/" + re.sub(r"\\.|/", lambda match: r"\/" if match[0] == "/" else match[0], source) + f"/{flags}"


def record(fields: Mapping[str, str | None]) -> str:
    """An object literal of the fields that have a value. Keys and values are code."""
    pairs = ", ".join(f"{name}: {value}" for name, value in fields.items() if value is not None)
    return f"{{ {pairs} }}" if pairs else "{}"


def options(**fields: str | None) -> str | None:
    """An object literal to pass as a call's options, or None if it would be empty."""
    return record(fields) if any(fields.values()) else None


def array(items: Iterable[str]) -> str:
    """An array literal."""
    return f"[{', '.join(items)}]"


def call(function: str, *arguments: str | None) -> str:
    """A call, without the arguments that are None."""
    return f"{function}({', '.join(filter(None, arguments))})"


def milliseconds(seconds: float) -> str:
    """A timeout. It is never 0, which Playwright takes for no limit."""
    ms = max(1, round(seconds * 1000))
    return f"{ms:_}" if ms >= 10_000 else str(ms)


def block(opening: str, lines: Iterable[str], closing: str = "});") -> list[str]:
    """Lines, indented between two others."""
    return [opening, *(f"  {line}" for line in lines), closing]


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else f"\\u{{{ord(c):x}}}" for c in text)
