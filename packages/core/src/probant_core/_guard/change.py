"""What the guard finds."""

import json
from collections.abc import Container, Iterator
from dataclasses import dataclass, fields
from typing import Any

from probant_core._schema.base import Source, shorten

PLAN = "_plan"
"""The id under which a change to the whole plan is reported and waived."""


@dataclass(frozen=True)
class Change:
    """An edit that could let a broken app pass."""

    id: str
    """The claim or agent check, or `_plan`."""
    source: Source
    what: str
    at_base: bool = False
    """Whether `source` is a place in the base, as it is for what was removed."""
    waiver: str | None = None
    """The reason given for it, if one counts."""

    def __str__(self) -> str:
        return f"{self.source}{' (at the base)' * self.at_base}: {self.id}: {self.what}"


def other_fields(old: Any, new: Any, known: Container[str]) -> Iterator[tuple[str, str]]:
    """The name and story of each differing field that has no rule. So a key that is added later is guarded."""
    for field in fields(new):
        before, after = getattr(old, field.name, None), getattr(new, field.name)
        if field.name not in known and before != after:
            yield field.name, became(field.name, before, after)


def became(name: str, before: object, after: object) -> str:
    """Such as `fresh was true and is now false`."""
    return f"{name} was {shown(before)} and is now {shown(after)}"


def shown(value: object) -> str:
    """A value, short and on one line."""
    return "not set" if value is None else shorten(json.dumps(value, ensure_ascii=False, default=str), 120)
