"""Validates a mapping against a model, and words what pydantic finds."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from probant_core._plan.reading.mistakes import Document, did_you_mean, quoted
from probant_core._plan.reading.nodes import Fields, Items, Node, Scalar, Span, is_empty, kind_of, plain
from probant_core._schema.locator import Locator
from probant_core._schema.roles import ROLES

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    kind: (expected, remedy)
    for kinds, expected, remedy in (
        ("string_type", "text", "write it as one piece of text"),
        ("int_type int_parsing", "a whole number", "write digits alone"),
        ("float_type float_parsing finite_number", "a number", "write the number alone, without a unit"),
        ("bool_type bool_parsing", "true or false", "write one of the two"),
        ("tuple_type list_type", "a list", "write [ one, another ]"),
        ("dict_type model_type", "a mapping", "write { name: value }"),
    )
    for kind in kinds.split()
}
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}
_ALSO_CALLED = {
    "testid": "test_id data-testid data_testid id",
    "css": "selector locator xpath id class",
    "path": "url endpoint",
    "expect_status": "status status_code",
    "expect_exit": "exit exit_code code",
    "expect_output": "output stdout expect_stdout expect_stderr",
    "run": "command cmd",
    "value": "with option",
    "says": "name title description claim",
    "base_url": "url",
    "start": "command",
    "claims": "tests",
}


@dataclass(slots=True)
class Subject:
    """What is being validated: its name in messages, where it stands, and a sound example of it."""

    name: str
    at: Span
    example: str
    main: str | None = None
    """The field that stands for the whole, when it was written as a lone value."""


@dataclass(frozen=True)
class _Spot:
    """Where an error's path leads."""

    node: Node
    key: Span
    name: str
    owner: str
    model: type[BaseModel]
    field: FieldInfo | None


def validate(model: type[Model], node: Fields, subject: Subject, document: Document) -> Model | None:
    """The model, or None with each mistake noted."""
    try:
        return model.model_validate(plain(node))
    except ValidationError as refusal:
        if refusal.error_count() > 10_000:
            document.note(subject.at, f"{subject.name} has {refusal.error_count():,} mistakes", _like(subject))
            return None
        errors = refusal.errors(include_url=False, include_input=False)
    spots = [(error, _follow(error["loc"], model, node, subject)) for error in errors]
    missing = {error["loc"] for error in errors if error["type"] == "missing"}
    strays = Counter(error["loc"][:-1] for error in errors if error["type"] == "extra_forbidden")
    lacking: dict[tuple[int | str, ...], list[str]] = {}
    for *owner, name in missing:
        lacking.setdefault(tuple(owner), []).append(str(name))
    worded: set[Node] = set()
    for error, spot in sorted(spots, key=lambda found: found[0]["type"] == "missing"):
        path = error["loc"]
        if error["type"] == "extra_forbidden":
            lacks = lacking.get(path[:-1], [])
            only_gap = lacks[0] if len(lacks) == strays[path[:-1]] == 1 else None
            meant, remedy = _stray(spot, _follow(path[:-1], model, node, subject).node, str(path[-1]), only_gap)
            missing.discard((*path[:-1], meant or ""))
            document.note(spot.key, f"{spot.owner} has no key called {quoted(str(path[-1]))}", remedy)
        elif error["type"] == "missing":
            if path in missing:
                remedy = _like(subject) if spot.node is node else "add it"
                document.note(spot.key, f"{spot.name} has no {quoted(str(path[-1]))}", remedy)
        elif spot.node not in worded:  # A union fails once for each of its members.
            worded.add(spot.node)
            cause, remedy = _word(error, spot, subject, document)
            at = spot.node if isinstance(spot.node, Scalar) and spot.node.width else spot.key
            document.note(at, f"{spot.name} {cause}", remedy)
    return None


@cache
def fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """By the names that a file uses."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def suggest_key(name: str, model: type[BaseModel]) -> str:
    """The remedy for a key that the model does not have."""
    known = fields_of(model)
    synonym = next((key for key in known if name in _ALSO_CALLED.get(key, "").split()), None)
    return did_you_mean(synonym or name, known) or f"use one of {', '.join(known)}"


def _stray(spot: _Spot, owner: Node, name: str, only_gap: str | None) -> tuple[str | None, str]:
    """The key that an unknown one stands for, and the remedy. `only_gap` is the one key that its mapping lacks."""
    value = spot.node.text if isinstance(spot.node, Scalar) else ""
    given = owner.values if isinstance(owner, Fields) else {}
    if name in ROLES and issubclass(spot.model, Locator) and given.keys().isdisjoint(spot.model.ways):
        key = only_gap if only_gap in ("text", "count") else "name"
        written = value if re.fullmatch(r"\w[\w .-]*", value) else json.dumps(value, ensure_ascii=False)
        return key, f"write {{ role: {name}, {key}: {written if 0 < len(value) <= 80 else '...'} }}"
    remedy = suggest_key(name, spot.model)
    if guess := re.fullmatch(r"did you mean (.+)\?", remedy):
        return guess[1], remedy
    return (only_gap, f"did you mean {only_gap}?") if only_gap and value else (None, remedy)


def _follow(path: tuple[int | str, ...], model: type[BaseModel], root: Fields, subject: Subject) -> _Spot:
    spot = _Spot(root, subject.at, subject.name, subject.name, model, None)
    for part in path:
        node = spot.node
        if isinstance(node, Fields) and part in node.values:
            name = str(part)
            inner = next(_models(spot.field.annotation), None) if spot.field else model
            field = fields_of(inner).get(name) if inner else None
            called = subject.name if node is root and name == subject.main else name
            spot = _Spot(node.values[name], node.keys[name], called, spot.name, inner or model, field or spot.field)
        elif isinstance(node, Items) and isinstance(part, int) and part < len(node.items):
            item = node.items[part]
            spot = _Spot(item, item, f"an item of {spot.name}", spot.name, spot.model, spot.field)
    return spot


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def _word(error: "ErrorDetails", spot: _Spot, subject: Subject, document: Document) -> tuple[str, str]:
    """The cause, worded to follow the name, and the remedy."""
    kind, context, node = error["type"], error.get("ctx", {}), spot.node
    is_whole = spot.name == subject.name
    if is_empty(node) or kind == "string_too_short":
        return "is empty", _like(subject) if is_whole else "give it a value"
    if kind == "value_error":
        cause, _, remedy = str(context["error"]).rpartition("; ")
        return (cause, remedy) if cause else (remedy, _like(subject))
    text = node.text if isinstance(node, Scalar) else ""
    written = quoted(text) if text else kind_of(node)
    if kind in _EXPECTED:
        expected, remedy = _EXPECTED[kind]
        if "${" in text:
            remedy = "write the value itself: ${NAME} works only in text"
        elif expected == "text" and document.line(node.line)[node.column - 1 : node.column] in ("[", "{"):
            remedy = "if the brackets are part of the text, put it all in quotes"
        elif is_whole:
            remedy = _like(subject)
        elif kind == "model_type" and spot.field and (inner := next(_models(spot.field.annotation), None)):
            remedy = f"write {{ key: value }}, with keys such as {', '.join(list(fields_of(inner))[:3])}"
        return f"should be {expected}, not {written}", remedy
    return f"cannot be {written}", _allowed(error, text) or _like(subject)


def _allowed(error: "ErrorDetails", written: str) -> str | None:
    """The remedy for a value of the right kind that is out of range."""
    context = error.get("ctx", {})
    if error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        return did_you_mean(written, choices) or f"use one of {', '.join(choices)}"
    if "pattern" in context:
        return f"it must match {context['pattern']}"
    return next((f"make it {words} {context[name]:,.0f}" for name, words in _BOUNDS.items() if name in context), None)


def _like(subject: Subject) -> str:
    return f"write it like {subject.example}"
