"""Reads one step."""

import json
import re
from collections.abc import Collection, Iterator
from functools import cache

from probant_core._plan.keys import ClaimKeys
from probant_core._plan.reading.mistakes import Document, did_you_mean, quoted
from probant_core._plan.reading.nodes import Fields, Items, Node, Scalar, Span, is_empty, is_null, kind_of
from probant_core._plan.reading.validation import Subject, fields_of, validate
from probant_core._schema.base import Source
from probant_core._schema.fields import Bare
from probant_core._steps import STEPS
from probant_core._steps.base import PlacedStep, Step

MAX_STEPS = 500
MAX_ENTRIES = 1000
DO = "do"
"""The step that calls a flow. It has no class, as it is gone once the plan has loaded."""
DO_EXAMPLE = "do: { flow: add-note, text: milk }"

_EXAMPLES = {key: kind.example for key, kind in STEPS.items()} | {DO: DO_EXAMPLE}
_ALSO_CALLED = {
    "goto": "visit open navigate go",
    "reload": "refresh",
    "wait": "sleep pause",
    "click": "tap submit",
    "dblclick": "double_click doubleclick",
    "right_click": "rightclick context_click contextmenu context_menu",
    "fill": "input enter set clear",
    "expect_text": "expect assert see assert_text wait_for_text contains",
    "expect_visible": "wait_for assert_visible expect_element",
    "expect_hidden": "expect_not_visible expect_invisible expect_gone",
    "expect_state": "expect_enabled expect_disabled expect_checked expect_focused",
    "http": "request api get post fetch",
    "cmd": "run shell exec command",
    DO: "flow use call run_flow runFlow",
}
_STEP_FOR = {word: key for key, words in _ALSO_CALLED.items() for word in words.split()}
_CUT_BY_HASH = re.compile(r" #(\d|\$\{|[a-z][\w-]*\s*$)")


def step_nodes(owner: Fields, key: str, document: Document) -> list[Node]:
    """The items of the list of steps under a key, or none if that is not such a list."""
    node = owner.values.get(key)
    if node is None or is_null(node):
        return []
    if not isinstance(node, Items):
        message = f"{key} should be a list of steps, not {kind_of(node)}"
        document.note(owner.keys[key], message, "start each step with a dash: - goto: /notes")
        return []
    nodes = list(_flat(node))
    return nodes if is_within_limit(len(nodes), owner.keys[key], document) else []


def is_within_limit(count: int, at: Span, document: Document) -> bool:
    """Notes a mistake if a list may not have this many steps."""
    if count > MAX_STEPS:
        document.note(at, f"{count:,} steps are over the limit of {MAX_STEPS}", "split them among several claims")
    return count <= MAX_STEPS


def has_few_entries(count: int, what: str, at: Span, document: Document) -> bool:
    """The same for what each claim or call has to go through: users, flows, parameters, `allow` and `mask`."""
    if count > MAX_ENTRIES:
        document.note(at, f"{count:,} {what} are over the limit of {MAX_ENTRIES:,}", "use fewer")
    return count <= MAX_ENTRIES


def read_step(node: Node, document: Document, *, is_as_written: bool = True) -> PlacedStep | None:
    """The step, or None with its mistakes noted. It is not as written once arguments have been put into it."""
    if not isinstance(node, Fields) or not node.values:
        _not_a_step(node, document)
        return None
    key = next((name for name in node.values if name in STEPS), next(iter(node.values)))
    if key not in STEPS:
        document.note(node.keys[key], f"there is no step called {quoted(key)}", _suggest_step(key))
        return None
    kind = STEPS[key]
    if len(node.values) > 1:
        strays = [name for name in node.values if name != key]
        for name in strays:
            document.note(node.keys[name], *_stray(name, kind))
        if any(name in fields_of(kind) for name in strays):
            return None
    if is_as_written and document.has_comments:
        check_comments(key, node.values[key], document)
    step = _step(kind, node.keys[key], node.values[key], document)
    return PlacedStep(step, Source(file=document.name, line=node.keys[key].line)) if step else None


def check_comments(key: str, value: Node, document: Document) -> None:
    """Notes each text of a step that a comment seems to cut short."""
    for name, scalar in _scalars(key, value):
        _check_comment(name, scalar, document)


def may_check(node: Node) -> bool:
    """Whether the step is a check, or could be one once its mistakes are fixed."""
    return not isinstance(node, Fields) or any(name not in STEPS or STEPS[name].is_check for name in node.values)


def user_flaw(user: str, users: Collection[str], *, signs_in: bool = False) -> tuple[str, str] | None:
    """The message and remedy, if `as` cannot switch to this user here."""
    if signs_in:
        return "as cannot be used in setup or users", "move it to a claim or to before_each"
    if user not in users:
        remedy = did_you_mean(user, users) or "add the steps that sign them in under users"
        return f"there is no user called {quoted(user)}", remedy
    return None


@cache
def main_field(kind: type[Step]) -> str | None:
    """The key that a lone value stands for."""
    return kind.main and (kind.model_fields[kind.main].alias or kind.main)


def _step(kind: type[Step], key: Span, value: Node, document: Document) -> Step | None:
    main = main_field(kind)
    if isinstance(value, Fields):
        for name in value.values:
            if name.endswith("json") and is_empty(value.values[name]):
                document.note(value.keys[name], f"{name} is empty", "give it a value, or remove it")
        return validate(kind, value, Subject(kind.key, key, kind.example), document)
    if main is None or is_empty(value):
        message = "has no value" if is_empty(value) else f"takes fields, not {kind_of(value)}"
        document.note(key, f"{kind.key} {message}", f"write it like {kind.example}")
        return None
    fields = Fields(key.line, key.column, key.width, {main: value}, {main: key})
    return validate(kind, fields, Subject(kind.key, key, kind.example, main), document)


def _check_comment(name: str, value: Scalar, document: Document) -> None:
    """`expect_text: Order #12` is sound YAML, but would check for less than it says."""
    rest = document.after(value)
    if "#" not in rest or not isinstance(value.text, Bare) or re.fullmatch(r"/.*|[\d.]+|true|false", value.text):
        return
    if _CUT_BY_HASH.match(rest) if value.text else re.match(r" *#\S", rest):
        whole = json.dumps((value.text + rest).strip(), ensure_ascii=False)
        at = Span(value.line, value.column + value.width + rest.index("#"), len(rest.strip()))
        remedy = f'write {whole}, or put a space after a "#" that starts a comment'
        document.note_slip(at, f'"#" starts a comment, which cuts {name} short', remedy)


def _not_a_step(node: Node, document: Document) -> None:
    text = node.text if isinstance(node, Scalar) else ""
    word = re.split(r"[\s:]", text, maxsplit=1)[0]
    if not text:
        document.note(node, "this step is empty", "write one, such as goto: /notes, or remove the dash")
    elif word in _EXAMPLES:
        message = "has no value" if word == text else "needs a colon and a space after it"
        document.note(node, f"{word} {message}", f"write it like {_EXAMPLES[word]}")
    else:
        document.note(node, f"there is no step called {quoted(text)}", _suggest_step(word))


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
    return did_you_mean(_STEP_FOR.get(name, name), _EXAMPLES) or "`probant docs` lists every step"


def _stray(name: str, kind: type[Step]) -> tuple[str, str]:
    """The message and remedy for a second key in a step."""
    if name in fields_of(kind):
        main = main_field(kind)
        braces = f"{kind.key}: {{ {f'{main}: ..., ' if main not in (None, name) else ''}{name}: ... }}"
        return f"{name} stands beside {kind.key}, not inside it", f"indent it further, or write {braces}"
    if name in STEPS:
        return f"{name} is in the same step as {kind.key}", f"start it with a dash of its own: - {name}:"
    return f"a step has one key, and this one has {kind.key} and {quoted(name)}", "remove it, or make it a # comment"
