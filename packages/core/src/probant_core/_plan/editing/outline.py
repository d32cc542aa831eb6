"""Finds where each value of a valid file starts and ends, in the text exactly as it was saved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from probant_core._plan.reading.parser import yaml_events

_BREAK = re.compile(r"\r\n|[\r\n\x85\u2028\u2029]")


@dataclass
class Part:
    """A value. Its ends are offsets into the text, and take in no comment that follows it."""

    kind: Literal["scalar", "alias", "list", "mapping"]
    start: int
    end: int
    head: int
    """An offset on the line of a collection's first dash, key or bracket, which an anchor may precede."""
    is_flow: bool = False
    text: str = ""
    children: list["Part"] = field(default_factory=list)
    """A list's items, or a mapping's keys and values in turn."""

    def get(self, key: str) -> "Part | None":
        """A mapping's value."""
        if self.kind != "mapping":
            return None
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return next((value for name, value in pairs if name.text == key), None)

    def last(self) -> "Part":
        """The value that it ends with."""
        return self.children[-1].last() if self.children and not self.is_flow else self


def outline(text: str) -> Part | None:
    """The file's one value, or None if it is empty."""
    body = text.lstrip("\ufeff")
    starts = [len(text) - len(body), *(found.end() for found in _BREAK.finditer(text)), len(text)]
    events = yaml_events(_json_as_yaml(body) if body.lstrip().startswith("{") else body)
    roots = (_part(next(events), events, starts) for event in events if isinstance(event, yaml.DocumentStartEvent))
    return next((root for root in roots if root.start < root.end), None)


def _json_as_yaml(text: str) -> str:
    """Replaces what YAML refuses in JSON, which is tabs and surrogate escapes, without moving anything."""
    return re.sub(r"\\u[dD][89a-fA-F]", r"\\u4e", text.replace("\t", " "))


def _offset(mark: Any, starts: list[int]) -> int:
    return int(starts[mark.line] + mark.column)


def _part(event: Any, events: Iterator[Any], starts: list[int]) -> Part:
    start, end = _offset(event.start_mark, starts), _offset(event.end_mark, starts)
    if isinstance(event, yaml.ScalarEvent):
        return Part("scalar", start, end, start, text=event.value)
    if isinstance(event, yaml.AliasEvent):
        return Part("alias", start, end, start)
    part = Part("list" if isinstance(event, yaml.SequenceStartEvent) else "mapping", start, end, end)
    part.is_flow = bool(event.flow_style)
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        part.children.append(_part(event, events, starts))
    part.end = _offset(event.end_mark, starts) if part.is_flow else part.children[-1].end
    return part
