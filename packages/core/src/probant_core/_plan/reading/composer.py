"""Builds nodes from the YAML parser's events, and stops as soon as a limit is passed."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from probant_core._plan.reading.mistakes import Document, quoted
from probant_core._plan.reading.nodes import Fields, Items, Node, Scalar, Span, is_empty
from probant_core._plan.reading.size_budget import MAX_CHARACTERS, MAX_NODES, SizeBudget
from probant_core._schema.fields import Bare

MAX_DEPTH = 64
TOO_DEEP = f"this is nested past the limit of {MAX_DEPTH} levels", "flatten it"

_TAG = "tag:yaml.org,2002:"
_STR = _TAG + "str"
_TYPED = {_TAG + name for name in ("int", "float", "bool", "null")}
_KNOWN_TAGS = {None, *_TYPED, *(_TAG + name for name in ("str", "seq", "map", "merge"))}


@dataclass
class LimitError(Exception):
    """The file is too much to read on."""

    at: Span
    message: str
    remedy: str


@dataclass(frozen=True)
class _Anchored:
    """A node that aliases share, and what each of them adds to the whole."""

    node: Node
    nodes: int
    characters: int
    height: int


class Composer:
    """One pass over one file. Aliases are counted as if they were written out, but never are."""

    def __init__(self, events: Iterator[Any], document: Document, before: SizeBudget) -> None:
        self.line = 1
        """Where the last value that could be parsed ends."""
        self._events = events
        self._document = document
        self._anchors: dict[str, _Anchored | None] = {}
        self._bare: dict[str, Bare] = {}
        self.nodes, self.characters = before.nodes, before.characters
        self._whole = "the plan with its included files" if before.nodes else "the file"
        self._deepest = 0

    def compose(self) -> Node:
        """The value of the file's one document. Empty documents, as a stray `---` makes, do not count."""
        root: Node = Scalar(1, 1, 0, Bare())
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(next(self._events), 0)
                if is_empty(root):
                    root = node
                elif not is_empty(node):
                    self._document.note(_span(event), "a second document starts here", "a file holds one; join them")
        return root

    def _node(self, event: Any, depth: int) -> Node:
        self.line = event.end_mark.line + 1
        if type(event) is yaml.ScalarEvent and event.tag is None and event.anchor is None:
            return self._scalar(event, depth)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag not in _KNOWN_TAGS:
            tag = quoted(event.tag.replace(_TAG, "!!"))
            self._document.note_slip(_span(event), f"{tag} is read as a YAML tag", "remove it, or quote the text")
        if event.anchor is None:
            return self._value(event, depth)
        self._anchors[event.anchor] = None
        nodes, characters, deepest, self._deepest = self.nodes, self.characters, self._deepest, depth
        node = self._value(event, depth)
        cost = self.nodes - nodes, self.characters - characters, self._deepest - depth
        self._anchors[event.anchor] = _Anchored(node, *cost)
        self._deepest = max(deepest, self._deepest)
        return node

    def _value(self, event: Any, depth: int) -> Node:
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, depth)
        line, column = event.start_mark.line + 1, event.start_mark.column + 1
        self._count(event, 1, 0, depth + 1)
        if isinstance(event, yaml.MappingStartEvent):
            return self._fields(Fields(line, column, 1), depth + 1, flow=bool(event.flow_style))
        node = Items(line, column, 1)
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            node.items.append(self._node(event, depth + 1))
        return node

    def _scalar(self, event: Any, depth: int) -> Scalar:
        text: str = event.value
        self._count(event, 1, len(text), depth)
        if event.tag in _TYPED or not (event.style or event.tag == _STR):
            text = self._bare.get(text) or self._bare.setdefault(text, Bare(text))
        line, column, width = _place(event)
        return Scalar(line, column, width, text)

    def _alias(self, event: Any, depth: int) -> Node:
        name = event.anchor
        if anchored := self._anchors.get(name):
            self._count(event, anchored.nodes, anchored.characters, depth + anchored.height)
            return anchored.node
        if name in self._anchors:
            raise LimitError(_span(event), f"the alias *{name} is inside its own anchor", "point it at something else")
        remedy = "set the anchor first, or put the text in quotes"
        self._document.note_slip(_span(event), f"there is no anchor &{name} above this alias", remedy)
        self._count(event, 1, 0, depth)
        return Scalar(*_place(event), Bare())

    def _fields(self, node: Fields, depth: int, *, flow: bool) -> Fields:
        merged: list[Node] = []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._node(event, depth)
            value = self._node(next(self._events), depth)
            if not isinstance(key, Scalar):
                self._document.note_slip(key, "a list or mapping stands where a key should", "put the text in quotes")
            elif flow and is_empty(value) and not self._document.after(key).lstrip().startswith(":"):
                self._lone_key(key, node)
            elif key.text == "<<" and isinstance(key.text, Bare):
                merged += value.items if isinstance(value, Items) else [value]
            elif key.text in node.keys:
                remedy = f"it is also on line {node.keys[key.text].line}; keep one, or start a new item with a dash"
                self._document.note(key, f"the key {quoted(key.text)} is repeated", remedy)
            else:
                node.put(str(key.text), key, value)
        for other in merged:
            self._merge(other, node)
        return node

    def _merge(self, other: Node, node: Fields) -> None:
        if not isinstance(other, Fields):
            self._document.note(other, "<< can only merge mappings", "give it an alias of one: <<: *name")
            return
        for name, value in other.values.items():
            if name not in node.values:
                node.put(name, other.keys[name], value)

    def _lone_key(self, key: Scalar, node: Fields) -> None:
        """Inside braces YAML takes any stray words for a key with no value."""
        before = next(reversed(node.values.values()), None)
        if ":" in key.text:
            message, remedy = "a colon needs a space after it", f"write {key.text.replace(':', ': ', 1)}"
        elif isinstance(before, Scalar) and isinstance(before.text, Bare) and before.line == key.line:
            length = min(key.column + key.width - before.column, 200)
            whole = self._document.after(Span(before.line, before.column, 0), length)
            message = "inside { }, a comma ends the text"
            remedy = f"put it in quotes: {json.dumps(whole, ensure_ascii=False)}"
        else:
            message, remedy = f"{quoted(key.text)} has no value", "write key: value, or put the braces in quotes"
        self._document.note_slip(key, message, remedy)

    def _count(self, event: Any, nodes: int, characters: int, depth: int) -> None:
        self.nodes += nodes
        self.characters += characters
        if depth > self._deepest:
            self._deepest = depth
        if depth > MAX_DEPTH:
            raise LimitError(_span(event), *TOO_DEEP)
        if self.nodes > MAX_NODES or self.characters > MAX_CHARACTERS:
            limit = f"{MAX_NODES:,} nodes" if self.nodes > MAX_NODES else f"{MAX_CHARACTERS:,} characters"
            message = f"with its aliases written out, {self._whole} is over the limit of {limit}"
            raise LimitError(_span(event), message, "repeat less, or split the file")


def _place(event: Any) -> tuple[int, int, int]:
    start, end = event.start_mark, event.end_mark
    return start.line + 1, start.column + 1, end.column - start.column if end.line == start.line else 1


def _span(event: Any) -> Span:
    return Span(*_place(event))
