"""The parsed values of a file, each with its position."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from probant_core._plan.reading.mistakes import Span
from probant_core._schema.fields import Bare


@dataclass(slots=True, eq=False)
class ScalarNode(Span):
    """A piece of text. It is `Bare` if it was written without quotes."""

    text: str = Bare()


@dataclass(slots=True, eq=False)
class ListNode(Span):
    """A list."""

    items: list["Node"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class MapNode(Span):
    """A mapping, with the position of each key."""

    values: dict[str, "Node"] = field(default_factory=dict)
    keys: dict[str, ScalarNode] = field(default_factory=dict)

    @property
    def first_key(self) -> Span:
        """Where to point at the mapping as a whole."""
        return next(iter(self.keys.values()), self)

    def get(self, name: str) -> "Node | None":
        """The value of a key, or None if it is missing or null."""
        node = self.values.get(name)
        return None if node is None or is_null(node) else node

    def put(self, name: str, key: ScalarNode, value: "Node") -> None:
        self.keys[name], self.values[name] = key, value

    def only(self, names: Iterable[str]) -> "MapNode":
        """A copy with just these keys."""
        values = {name: self.values[name] for name in names}
        return MapNode(self.document, self.line, self.column, 1, values, {name: self.keys[name] for name in values})


Node: TypeAlias = ScalarNode | ListNode | MapNode


def to_python(node: Node) -> Any:
    """The node as dicts, lists and text."""
    if isinstance(node, ScalarNode):
        return node.text
    if isinstance(node, ListNode):
        return [to_python(item) for item in node.items]
    return {name: to_python(value) for name, value in node.values.items()}


def text_of(node: Span | None) -> str:
    """The text of a scalar, and "" for anything else."""
    return node.text if isinstance(node, ScalarNode) else ""


def place_of(node: Node, key: Span) -> Span:
    """Where to point at a value: at its text if it has any, and otherwise at its key."""
    return node if isinstance(node, ScalarNode) and node.width else key


def is_empty(node: Node) -> bool:
    """Whether nothing at all was written."""
    return isinstance(node, ScalarNode) and isinstance(node.text, Bare) and not node.text


def is_null(node: Node) -> bool:
    """Whether it is one of YAML's ways to say "no value"."""
    return isinstance(text := text_of(node), Bare) and text in ("", "~", "null", "Null", "NULL")


def kind_of(node: Node) -> str:
    """The node's type, as a message names it."""
    if isinstance(node, ScalarNode):
        return "text" if node.text else "nothing"
    return "a list" if isinstance(node, ListNode) else "a mapping"
