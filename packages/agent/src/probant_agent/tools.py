"""The seven tools, as they are described to a model. This is sent with every request, so each word has a price."""

from dataclasses import dataclass
from typing import Any, Final

KINDS: Final = ("visible", "hidden", "value", "count", "url")

_TEXT: Final = {"type": "string"}
_NUMBER: Final = {"type": "integer"}
LOCATOR: Final = {
    "role": _TEXT,
    "name": _TEXT,
    "label": _TEXT,
    "placeholder": _TEXT,
    "text": _TEXT,
    "within": _TEXT,
    "nth": _NUMBER,
}


@dataclass(frozen=True)
class Tool:
    """A tool's name, what it does, and the JSON Schema of its arguments."""

    name: str
    description: str
    schema: dict[str, Any]


def _tool(name: str, description: str, properties: dict[str, Any], *required: str) -> Tool:
    schema: dict[str, Any] = {"type": "object", "properties": properties}
    return Tool(name, description, schema | {"required": list(required)} if required else schema)


TOOLS: Final = (
    _tool("navigate", "Open a path of the app, or reload it.", {"path": _TEXT}, "path"),
    _tool("snapshot", "Read the page again, or part 2, 3... of a long one.", {"part": _NUMBER}),
    _tool("click", "Click an element.", LOCATOR),
    _tool("fill", "Replace a field's text, or choose in a select.", {**LOCATOR, "value": _TEXT}, "value"),
    _tool("press", "Press a key, such as Enter, where the focus is.", {"key": _TEXT}, "key"),
    _tool(
        "assert",
        "Check the page and get an id to cite. `value` is the field's whole value, or part of the URL.",
        {"kind": {**_TEXT, "enum": list(KINDS)}, **LOCATOR, "value": _TEXT, "count": _NUMBER},
        "kind",
    ),
    _tool(
        "finish",
        "Give the final verdict, citing assertion ids.",
        {
            "verdict": {**_TEXT, "enum": ["pass", "fail"]},
            "evidence": {"type": "array", "items": _TEXT},
            "summary": _TEXT,
        },
        "verdict",
        "evidence",
    ),
)
