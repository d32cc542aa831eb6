"""Reads lists of steps."""

import json
import re
from collections.abc import Collection, Iterator

from probant_core._plan.keys import ClaimKeys
from probant_core._plan.reading.mistakes import Document, did_you_mean, quoted
from probant_core._plan.reading.nodes import Fields, Items, Node, Scalar, Span, is_empty, is_null, kind_of
from probant_core._plan.reading.validation import Subject, fields_of, validate
from probant_core._schema.base import Source
from probant_core._schema.fields import Bare
from probant_core._steps import STEPS
from probant_core._steps.base import Placed, Step
from probant_core._steps.moves import As

MAX_STEPS = 500

_ALSO_CALLED = {
    "goto": "visit open navigate go",
    "reload": "refresh",
    "wait": "sleep pause",
    "click": "tap submit",
    "dblclick": "double_click doubleclick",
    "fill": "input enter set clear",
    "expect_text": "expect assert see assert_text wait_for_text contains",
    "expect_visible": "wait_for assert_visible expect_element",
    "expect_hidden": "expect_not_visible expect_invisible expect_gone",
    "expect_state": "expect_enabled expect_disabled expect_checked expect_focused",
    "http": "request api get post fetch",
    "cmd": "run shell exec command",
}
_STEP_FOR = {word: key for key, words in _ALSO_CALLED.items() for word in words.split()}
_CUT_BY_HASH = re.compile(r" #(\d|\$\{|[a-z][\w-]*\s*$)")


class StepReader:
    """Reads the steps of one file. A step that aliases repeat is validated once."""

    def __init__(self, document: Document, users: Collection[str]) -> None:
        self._document = document
        self._users = users
        self._known: dict[Node, Placed | None] = {}

    def read(self, owner: Fields, key: str, *, signs_in: bool = False) -> tuple[Placed, ...]:
        """The sound steps under a key. Steps that sign in may not switch to another user."""
        node = owner.values.get(key)
        if node is None or is_null(node):
            return ()
        if not isinstance(node, Items):
            message = f"{key} should be a list of steps, not {kind_of(node)}"
            self._document.note(owner.keys[key], message, "start each step with a dash: - goto: /notes")
            return ()
        nodes = list(_flat(node))
        if len(nodes) > MAX_STEPS:
            message = f"{len(nodes):,} steps are over the limit of {MAX_STEPS}"
            self._document.note(owner.keys[key], message, "split them among several claims")
            return ()
        steps = []
        for item in nodes:
            if item not in self._known:
                self._known[item] = self._placed(item)
            if placed := self._known[item]:
                steps.append(placed)
                if isinstance(placed.step, As) and isinstance(item, Fields):
                    self._check_user(placed.step.user, item.keys[As.key], signs_in=signs_in)
        return tuple(steps)

    def _placed(self, node: Node) -> Placed | None:
        if not isinstance(node, Fields) or not node.values:
            self._not_a_step(node)
            return None
        key = next((name for name in node.values if name in STEPS), next(iter(node.values)))
        if key not in STEPS:
            self._document.note(node.keys[key], f"there is no step called {quoted(key)}", _suggest_step(key))
            return None
        kind = STEPS[key]
        strays = [name for name in node.values if name != key]
        for name in strays:
            self._document.note(node.keys[name], *_stray(name, kind))
        if any(name in fields_of(kind) for name in strays):
            return None
        step = self._step(kind, node.keys[key], node.values[key])
        return Placed(step, Source(file=self._document.name, line=node.keys[key].line)) if step else None

    def _step(self, kind: type[Step], key: Span, value: Node) -> Step | None:
        main = main_field(kind)
        for name, scalar in _scalars(kind.key, value):
            self._check_comment(name, scalar)
        if isinstance(value, Fields):
            for name in value.values:
                if name.endswith("json") and is_empty(value.values[name]):
                    self._document.note(value.keys[name], f"{name} is empty", "give it a value, or remove it")
            return validate(kind, value, Subject(kind.key, key, kind.example), self._document)
        if main is None or is_empty(value):
            message = "has no value" if is_empty(value) else f"takes fields, not {kind_of(value)}"
            self._document.note(key, f"{kind.key} {message}", f"write it like {kind.example}")
            return None
        fields = Fields(key.line, key.column, key.width, {main: value}, {main: key})
        return validate(kind, fields, Subject(kind.key, key, kind.example, main), self._document)

    def _check_comment(self, name: str, value: Scalar) -> None:
        """`expect_text: Order #12` is sound YAML, but would check for less than it says."""
        rest = self._document.after(value)
        if "#" not in rest or not isinstance(value.text, Bare) or re.fullmatch(r"/.*|[\d.]+|true|false", value.text):
            return
        if _CUT_BY_HASH.match(rest) if value.text else re.match(r" *#\S", rest):
            whole = json.dumps((value.text + rest).strip(), ensure_ascii=False)
            at = Span(value.line, value.column + value.width + rest.index("#"), len(rest.strip()))
            remedy = f'write {whole}, or put a space after a "#" that starts a comment'
            self._document.note_slip(at, f'"#" starts a comment, which cuts {name} short', remedy)

    def _check_user(self, user: str, at: Span, *, signs_in: bool) -> None:
        if signs_in:
            self._document.note(at, "as cannot be used in setup or users", "move it to a claim or to before_each")
        elif user not in self._users:
            remedy = did_you_mean(user, self._users) or "add the steps that sign them in under users"
            self._document.note(at, f"there is no user called {quoted(user)}", remedy)

    def _not_a_step(self, node: Node) -> None:
        text = node.text if isinstance(node, Scalar) else ""
        word = re.split(r"[\s:]", text, maxsplit=1)[0]
        if not text:
            self._document.note(node, "this step is empty", "write one, such as goto: /notes, or remove the dash")
        elif word in STEPS:
            message = "has no value" if word == text else "needs a colon and a space after it"
            self._document.note(node, f"{word} {message}", f"write it like {STEPS[word].example}")
        else:
            self._document.note(node, f"there is no step called {quoted(text)}", _suggest_step(word))


def main_field(kind: type[Step]) -> str | None:
    """The key that a lone value stands for."""
    return kind.main and (kind.model_fields[kind.main].alias or kind.main)


def checks_nothing(steps: Node | None) -> bool:
    """Whether there are steps, and it is certain that none is a check, even once their mistakes are mended."""
    nodes = list(_flat(steps)) if isinstance(steps, Items) else []
    return bool(nodes) and all(
        isinstance(node, Fields) and all(name in STEPS and not STEPS[name].is_check for name in node.values)
        for node in nodes
    )


def _flat(node: Items) -> Iterator[Node]:
    """A list within the list, as an alias of several steps gives, is spliced in."""
    for item in node.items:
        if isinstance(item, Items):
            yield from _flat(item)
        else:
            yield item


def _scalars(name: str, node: Node) -> Iterator[tuple[str, Scalar]]:
    if isinstance(node, Scalar):
        yield name, node
    elif isinstance(node, Fields):
        for key, value in node.values.items():
            yield from _scalars(key, value)


def _suggest_step(name: str) -> str:
    if name in ClaimKeys.model_fields:
        return f"{name} is a key of a claim, so indent it less"
    return did_you_mean(_STEP_FOR.get(name, name), STEPS) or "`probant docs` lists every step"


def _stray(name: str, kind: type[Step]) -> tuple[str, str]:
    """The message and remedy for a second key in a step."""
    if name in fields_of(kind):
        main = main_field(kind)
        braces = f"{kind.key}: {{ {f'{main}: ..., ' if main not in (None, name) else ''}{name}: ... }}"
        return f"{name} stands beside {kind.key}, not inside it", f"indent it further, or write {braces}"
    if name in STEPS:
        return f"{name} is in the same step as {kind.key}", f"start it with a dash of its own: - {name}:"
    return f"a step has one key, and this one has {kind.key} and {quoted(name)}", "remove it, or make it a # comment"
