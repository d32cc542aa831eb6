"""Rules that several parts of a plan, and of a checks file, have in common."""

import re
from typing import TypeVar

from probant_core._plan.keys import ID, ID_RULE, VERSION, Keys
from probant_core._plan.reading.mistakes import Span, quoted
from probant_core._plan.reading.nodes import ListNode, MapNode, Node, is_null, kind_of, text_of
from probant_core._plan.reading.validation import fields_of, validate
from probant_core._schema.base import Source

MAX_ENTRIES = 1000
"""The limit on what each claim or call has to go through: users, flows, parameters, `allow` and `mask`."""

AnyKeys = TypeVar("AnyKeys", bound=Keys)


def validate_keys(model: type[AnyKeys], node: MapNode, name: str, at: Span) -> AnyKeys | None:
    """Validates a mapping without its nested keys. An optional key that is null counts as left out."""
    fields, given = fields_of(model), []
    for key, value in node.values.items():
        if key in model.nested or (key in fields and not fields[key].is_required() and is_null(value)):
            continue
        count = len(value.items) if isinstance(value, ListNode) and key in ("allow", "mask") else 0
        if node.keys[key].check_limit(count, f"entries of {key}", MAX_ENTRIES):
            given.append(key)
    return validate(model, node.only(given), name, at, model.example)


def without_extensions(top: MapNode) -> MapNode:
    """The mapping without its `x-` keys, which are a place for anchors."""
    return top.only(name for name in top.values if not name.startswith("x-"))


def check_version(top: MapNode, what: str) -> bool:
    """Whether the file's format can be read. A later one is reported alone, and not as a heap of unknown keys."""
    version = text_of(top.get("version"))
    if re.fullmatch(r"[0-9]{1,9}", version) and int(version) > VERSION:
        message = f"this {what} is in format {version}, and this probant reads {VERSION}"
        top.values["version"].report(message, "upgrade probant")
        return False
    return True


def check_unique_id(node: Node | None, taken: dict[str, Source], plural: str) -> None:
    """Adds an id to those that are taken, or reports that it is among them."""
    if node is None or not (name := text_of(node)):
        return
    if first := taken.get(name.lower()):
        remedy = f"rename one: the other is at {first}, and case does not count"
        node.report(f"two {plural} have the id {quoted(name)}", remedy)
    else:
        taken[name.lower()] = node.source


def named_step_lists(top: MapNode, noun: str, example: str) -> MapNode:
    """The plan's `users` or `flows`, with their number and their names checked."""
    key = f"{noun}s"
    node = top.get(key) or MapNode(top.document)
    if not isinstance(node, MapNode):
        remedy = f"give each name its steps: {key}: {example}"
        top.keys[key].report(f"{key} should be a mapping, not {kind_of(node)}", remedy)
        return MapNode(top.document)
    if node.keys and not top.keys[key].check_limit(len(node.keys), key, MAX_ENTRIES):
        raise top.document.mistakes.error()
    for name, at in node.keys.items():
        if not re.fullmatch(ID, name):
            at.report(f"a {noun} cannot be called {quoted(name)}", ID_RULE)
    return node
