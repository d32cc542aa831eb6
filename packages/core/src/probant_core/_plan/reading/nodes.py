"""The values of a file, each with its place."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from probant_core._schema.fields import Bare


@dataclass(slots=True, eq=False)
class Span:
    """A stretch of one line. Lines and columns count from 1."""

    line: int
    column: int
    width: int


@dataclass(slots=True, eq=False)
class Scalar(Span):
    """Text, which is `Bare` if it was written without quotes."""

    text: str


@dataclass(slots=True, eq=False)
class Items(Span):
    """A list."""

    items: list["Node"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Fields(Span):
    """A mapping, and where each of its keys stands."""

    values: dict[str, "Node"] = field(default_factory=dict)
    keys: dict[str, Span] = field(default_factory=dict)

    def put(self, name: str, key: Span, value: "Node") -> None:
        self.keys[name], self.values[name] = key, value

    def only(self, names: "list[str]") -> "Fields":
        """A copy with just these keys."""
        values, keys = {name: self.values[name] for name in names}, {name: self.keys[name] for name in names}
        return Fields(self.line, self.column, self.width, values, keys)


Node: TypeAlias = Scalar | Items | Fields


def plain(node: Node) -> Any:
    """The node as dicts, lists and text."""
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Items):
        return [plain(item) for item in node.items]
    return {name: plain(value) for name, value in node.values.items()}


def is_empty(node: Node) -> bool:
    """Whether nothing at all was written."""
    return isinstance(node, Scalar) and isinstance(node.text, Bare) and not node.text


def is_null(node: Node) -> bool:
    """Whether it is one of YAML's ways to say "no value"."""
    return isinstance(node, Scalar) and isinstance(node.text, Bare) and node.text in ("", "~", "null", "Null", "NULL")


def kind_of(node: Node) -> str:
    """What a message calls it."""
    if isinstance(node, Scalar):
        return "text" if node.text else "nothing"
    return "a list" if isinstance(node, Items) else "a mapping"
