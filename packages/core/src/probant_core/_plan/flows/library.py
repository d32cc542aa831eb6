"""Reads the flows of a plan and the `do` steps that call them, with each mistake that no argument could fix."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from probant_core._plan.flows.names import capture_of, command_of, holds_parameter, is_parameter, parameters_in
from probant_core._plan.keys import ID, ID_RULE
from probant_core._plan.reading.mistakes import Document, Relay, did_you_mean, quoted
from probant_core._plan.reading.nodes import Fields, Node, Scalar, Span, is_empty, is_null, kind_of
from probant_core._plan.step import (
    DO,
    DO_EXAMPLE,
    MAX_STEPS,
    check_comments,
    has_few_entries,
    may_check,
    read_step,
    step_nodes,
    user_flaw,
)
from probant_core._schema.base import Source
from probant_core._steps.base import PlacedStep
from probant_core._steps.navigation import As

MAX_NESTING = 16


@dataclass(frozen=True)
class Template:
    """A step of a flow."""

    node: Fields
    names: tuple[str, ...]
    """Those that an argument could fill."""
    placed: PlacedStep | None
    """As it stands. None if it is sound only once it is filled in, as with `count: ${n}`."""
    source: Source


@dataclass(frozen=True)
class Call:
    """A `do` step."""

    flow: "Flow"
    arguments: Fields
    at: Span
    document: Document
    names: tuple[str, ...]
    """Those in its arguments that the arguments of a flow around it could fill."""
    botched: frozenset[str]
    """The parameters whose arguments are empty or misspelt, which has been reported."""

    @cached_property
    def source(self) -> Source:
        """Where it stands."""
        return Source(file=self.document.name, line=self.at.line)


@dataclass(eq=False)
class Flow:
    """A named list of steps, less those that have mistakes."""

    name: str
    at: Span
    entries: list[Template | Call] = field(default_factory=list)
    parameters: dict[str, None] = field(default_factory=dict)
    captures: set[str] = field(default_factory=set)
    may_check: bool = False
    size: int = 1
    """Its steps once it is written out. At least 1, so that the limit on steps also bounds the calls."""
    depth: int = 1

    def uses(self, names: tuple[str, ...]) -> None:
        """Takes each name that it has not captured by now as a parameter."""
        self.parameters |= dict.fromkeys(name for name in names if name not in self.captures)


class Library:
    """The flows of a plan."""

    def __init__(self, top: Fields, document: Document, users: Collection[str]) -> None:
        self.document = document
        self.flows: dict[str, Flow] = {}
        self._users = users
        self._written = _written(top, document)
        self._open: list[str] = []
        """The flows that are being read, each called by the one before."""
        for name in self._written.values:
            self._flow(name)

    def call(self, step: Fields, document: Document) -> Call | None:
        """The call that a `do` step makes, or None if it names no flow that it may call."""
        at, value = step.keys[DO], step.values[DO]
        for stray in (name for name in step.values if name != DO):
            remedy = f"put an argument inside it, as in {DO_EXAMPLE}, and give a step a dash of its own"
            document.note(step.keys[stray], f"{quoted(stray)} stands beside do", remedy)
        check_comments(DO, value, document)
        given = value if isinstance(value, Fields) else Fields(at.line, at.column, 1, {"flow": value}, {"flow": at})
        named = given.values.get("flow")
        if not isinstance(named, Scalar) or not named.text:
            document.note(at, "do does not name a flow", f"write it like {DO_EXAMPLE}")
            return None
        if (flow := self._callee(named, document)) is None or len(step.values) > 1:
            return None
        arguments = given.only([name for name in given.values if name != "flow"])
        botched = _check_arguments(flow, arguments, document)
        arguments = arguments.only([name for name, value in arguments.values.items() if not is_empty(value)])
        return Call(flow, arguments, at, document, parameters_in(arguments), botched)

    def _callee(self, named: Scalar, document: Document) -> Flow | None:
        name = named.text
        if name not in self._written.values:
            remedy = did_you_mean(name, self._written.values) or "add its steps under flows, in the plan"
            document.note(named, f"there is no flow called {quoted(name)}", remedy)
        elif name in self._open:
            circle = " -> ".join([*self._open[self._open.index(name) :], name])
            document.note(named, f"the flow {name} calls itself: {circle}", "remove one of these calls")
        elif len(self._open) + (self.flows[name].depth if name in self.flows else 1) > MAX_NESTING:
            document.note(named, f"flows are nested past the limit of {MAX_NESTING} levels", "flatten them")
        else:
            return self._flow(name)
        return None

    def _flow(self, name: str) -> Flow:
        if name in self.flows:
            return self.flows[name]
        flow, written = Flow(name, self._written.keys[name]), self._written.values[name]
        nodes = step_nodes(self._written, name, self.document)
        if is_null(written) or getattr(written, "items", None) == []:
            self.document.note(flow.at, f"the flow {name} has no steps", "list them under it, or remove it")
        flow.may_check = not nodes
        self._open.append(name)
        for node in nodes:
            self._add(node, flow)
        self._open.pop()
        if not has_few_entries(len(flow.parameters), f"parameters of the flow {name}", flow.at, self.document):
            raise self.document.mistakes.error()
        flow.size = sum(entry.flow.size if isinstance(entry, Call) else 1 for entry in flow.entries) or 1
        if flow.size > MAX_STEPS:
            message = f"the flow {name} comes to {flow.size:,} steps, over the limit of {MAX_STEPS}"
            self.document.note(flow.at, message, "split them among several claims")
            flow.entries, flow.size = [], 1
        self.flows[name] = flow
        return flow

    def _add(self, node: Node, flow: Flow) -> None:
        if not isinstance(node, Fields):
            read_step(node, self.document)
            flow.may_check = True
            return
        names = parameters_in(node, command_of(node))
        flow.uses(names)
        if DO in node.values:
            call = self.call(node, self.document)
            flow.may_check |= call is None or call.flow.may_check
            if call:
                flow.entries.append(call)
                flow.captures |= call.flow.captures
                flow.depth = max(flow.depth, call.flow.depth + 1)
            return
        flow.may_check |= may_check(node)
        flow.captures.update(filter(None, [capture_of(node)]))
        if template := self._template(node, names):
            flow.entries.append(template)

    def _template(self, node: Fields, names: tuple[str, ...]) -> Template | None:
        mistakes: list[tuple[Span, str, str]] = []

        def unless_open(at: Span, message: str, remedy: str) -> None:
            if not (isinstance(at, Scalar) and holds_parameter(at.text) and "no key called" not in message):
                mistakes.append((at, message, remedy))

        placed = read_step(node, Relay(self.document, unless_open))
        step = placed and placed.step
        if isinstance(step, As) and not holds_parameter(step.user) and (flaw := user_flaw(step.user, self._users)):
            mistakes.append((node.keys[As.key], *flaw))
        for mistake in mistakes:
            self.document.note(*mistake)
        if mistakes:
            return None
        return Template(node, names, placed, Source(file=self.document.name, line=next(iter(node.keys.values())).line))


def _written(top: Fields, document: Document) -> Fields:
    node = top.values.get("flows")
    if not isinstance(node, Fields):
        if node is not None and not is_null(node):
            remedy = "give each name its steps: flows: { open-notes: [ goto: /notes, ... ] }"
            document.note(top.keys["flows"], f"flows should be a mapping, not {kind_of(node)}", remedy)
        return Fields(1, 1, 1)
    if not has_few_entries(len(node.keys), "flows", top.keys["flows"], document):
        raise document.mistakes.error()
    for name, key in node.keys.items():
        if not re.fullmatch(ID, name):
            document.note(key, f"a flow cannot be called {quoted(name)}", ID_RULE)
    return node


def _check_arguments(flow: Flow, arguments: Fields, document: Document) -> frozenset[str]:
    """Notes those that are unknown or empty, and gives the parameters that they were meant for."""
    botched: set[str] = set()
    for name, key in arguments.keys.items():
        if name in flow.parameters:
            if is_empty(arguments.values[name]):
                document.note(key, f"the argument {name} has no value", 'give it one, or write "" for empty text')
                botched.add(name)
            continue
        close = did_you_mean(name, flow.parameters)
        botched.update(each for each in flow.parameters if close == f"did you mean {each}?")
        if name in flow.captures:
            remedy = "remove it: the flow captures that name itself"
        elif not is_parameter(name):
            remedy = "a parameter starts with a lower-case letter, in the flow and here"
        else:
            remedy = f"it takes {', '.join(flow.parameters) or 'none'}"
        document.note(key, f"the flow {flow.name} takes no argument called {quoted(name)}", close or remedy)
    return frozenset(botched)
