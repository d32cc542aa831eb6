"""Rules that several parts of a plan, and of a checks file, have in common."""

import re
from typing import TypeVar

from probant_core._plan.keys import ID, ID_RULE, VERSION, Keys
from probant_core._plan.reading.mistakes import Document, quoted
from probant_core._plan.reading.nodes import ListNode, MapNode, Node, is_null, kind_of, text_of
from probant_core._plan.reading.validation import ErrorContext, fields_of, validate
from probant_core._schema.base import Source

MAX_ENTRIES = 1000
"""The limit on what each claim or call has to go through: users, flows, parameters, `allow` and `mask`."""

AnyKeys = TypeVar("AnyKeys", bound=Keys)


def validate_keys(model: type[AnyKeys], node: MapNode, context: ErrorContext, document: Document) -> AnyKeys | None:
    """Validates a mapping without its nested keys. An optional key that is null counts as left out."""
    fields, given = fields_of(model), []
    for name, value in node.values.items():
        if name in model.nested or (name in fields and not fields[name].is_required() and is_null(value)):
            continue
        count = len(value.items) if isinstance(value, ListNode) and name in ("allow", "mask") else 0
        if document.check_limit(node.keys[name], count, f"entries of {name}", MAX_ENTRIES):
            given.append(name)
    return validate(model, node.only(given), context, document)


def without_extensions(top: MapNode) -> MapNode:
    """The mapping without its `x-` keys, which are a place for anchors."""
    return top.only(name for name in top.values if not name.startswith("x-"))


def check_version(top: MapNode, what: str, document: Document) -> bool:
    """Whether the file's format can be read. A later one is reported alone, and not as a heap of unknown keys."""
    version = text_of(top.get("version"))
    if re.fullmatch(r"[0-9]{1,9}", version) and int(version) > VERSION:
        message = f"this {what} is in format {version}, and this probant reads {VERSION}"
        document.report(top.values["version"], message, "upgrade probant")
        return False
    return True


def check_unique_id(node: Node | None, taken: dict[str, Source], plural: str, document: Document) -> None:
    """Adds an id to those that are taken, or reports that it is among them."""
    if node is None or not (name := text_of(node)):
        return
    if first := taken.get(name.lower()):
        remedy = f"rename one: the other is at {first}, and case does not count"
        document.report(node, f"two {plural} have the id {quoted(name)}", remedy)
    else:
        taken[name.lower()] = document.source(node)


def named_step_lists(top: MapNode, noun: str, example: str, document: Document) -> MapNode:
    """The plan's `users` or `flows`, with their number and their names checked."""
    key = f"{noun}s"
    node = top.get(key) or MapNode()
    if not isinstance(node, MapNode):
        remedy = f"give each name its steps: {key}: {example}"
        document.report(top.keys[key], f"{key} should be a mapping, not {kind_of(node)}", remedy)
        return MapNode()
    if node.keys and not document.check_limit(top.keys[key], len(node.keys), key, MAX_ENTRIES):
        raise document.mistakes.error()
    for name, at in node.keys.items():
        if not re.fullmatch(ID, name):
            document.report(at, f"a {noun} cannot be called {quoted(name)}", ID_RULE)
    return node
