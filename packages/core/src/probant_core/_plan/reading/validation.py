"""Validates a mapping against a model, and words what pydantic finds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from probant_core._plan.reading.mistakes import Document, did_you_mean, quoted
from probant_core._plan.reading.nodes import Fields, Items, Node, Scalar, Span, is_empty, kind_of, plain

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "tuple": "a list",
    "list": "a list",
    "dict": "a mapping",
    "model": "a mapping",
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


@dataclass(frozen=True)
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
    except ValidationError as error:
        if error.error_count() > 10_000:
            document.note(subject.at, f"{subject.name} has {error.error_count():,} mistakes", _like(subject))
            return None
        errors = error.errors(include_url=False, include_input=False)
    spots = [(error, _follow(error["loc"], model, node, subject)) for error in errors]
    meant: set[str] = set()
    worded: set[Node] = set()
    for error, spot in sorted(spots, key=lambda found: found[0]["type"] == "missing"):
        if error["type"] == "extra_forbidden":
            remedy = suggest_key(str(error["loc"][-1]), spot.model)
            meant.add(remedy)
            document.note(spot.key, f"{spot.owner} has no key called {quoted(str(error['loc'][-1]))}", remedy)
        elif error["type"] == "missing":
            if f"did you mean {error['loc'][-1]}?" not in meant:
                document.note(spot.key, f"{spot.name} has no {quoted(str(error['loc'][-1]))}", _like(subject))
        elif spot.node not in worded:  # A union fails once for each of its members.
            worded.add(spot.node)
            document.note(*_word(error, spot, subject, document))
    return None


def fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """By the names that a file uses."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def suggest_key(name: str, model: type[BaseModel]) -> str:
    """The remedy for a key that the model does not have."""
    known = fields_of(model)
    synonym = next((key for key in known if name in _ALSO_CALLED.get(key, "").split()), None)
    return did_you_mean(synonym or name, known) or f"use one of {', '.join(known)}"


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


def _word(error: "ErrorDetails", spot: _Spot, subject: Subject, document: Document) -> tuple[Span, str, str]:
    kind, context, node = error["type"], error.get("ctx", {}), spot.node
    at = node if isinstance(node, Scalar) and node.width else spot.key
    described = spot.field.description if spot.field else None
    usual = _like(subject) if spot.name == subject.name or not described else f"{spot.name}: {_lower(described)}"
    if is_empty(node) or kind == "string_too_short":
        return at, f"{spot.name} is empty", usual
    if kind == "value_error":
        cause, _, remedy = str(context["error"]).rpartition("; ")
        return at, f"{spot.name} {cause or remedy}", remedy if cause else usual
    written = quoted(node.text) if isinstance(node, Scalar) else kind_of(node)
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        close = did_you_mean(node.text, choices) if isinstance(node, Scalar) else None
        return at, f"{spot.name} cannot be {written}", close or f"use one of {', '.join(choices)}"
    if bound := next((name for name in _BOUNDS if name in context), None):
        return at, f"{spot.name} cannot be {written}", f"make it {_BOUNDS[bound]} {context[bound]:,.0f}"
    if kind == "string_unicode" or not (expected := _EXPECTED.get(kind.partition("_")[0])):
        return at, f"{spot.name} cannot be {written}", usual
    if kind == "string_pattern_mismatch":
        return at, f"{spot.name} cannot be {written}", f"it must match {context['pattern']}"
    if isinstance(node, Scalar) and "${" in node.text:
        usual = "write the value itself: ${NAME} works only in text"
    elif expected == "text" and document.line(node.line)[node.column - 1 : node.column] in ("[", "{"):
        usual = "if the brackets are part of the text, put it all in quotes"
    return at, f"{spot.name} should be {expected}, not {written}", usual


def _like(subject: Subject) -> str:
    return f"write it like {subject.example}"


def _lower(sentence: str) -> str:
    return (sentence[0].lower() + sentence[1:] if sentence[1:2].islower() or sentence[1:2] == " " else sentence).rstrip(
        "."
    )
