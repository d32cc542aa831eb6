"""Reads lists of steps, with the flows that they call written out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from probant_core._plan.flows.arguments import capture_of
from probant_core._plan.flows.definitions import FlowCall, FlowDefinitions
from probant_core._plan.flows.expansion import FlowExpander
from probant_core._plan.reading.mistakes import Document
from probant_core._plan.reading.nodes import MapNode, Node
from probant_core._plan.step_parser import DO, check_step_count, may_check, parse_step, step_nodes, user_mistake
from probant_core._steps.base import PlacedStep


@dataclass(frozen=True)
class StepList:
    """The valid steps of a list."""

    placed: tuple[PlacedStep, ...] = ()
    captured: frozenset[str] = frozenset()
    """The names that have been captured by its end."""
    checks_nothing: bool = False
    """Whether there are steps, and it is certain that none is a check, even once their mistakes are fixed."""


class StepListReader:
    """Reads the steps of one plan and of the files that it includes. A step that aliases repeat is validated once."""

    def __init__(self, top: MapNode, document: Document, users: Collection[str]) -> None:
        self._users = users
        self._flows = FlowDefinitions(top, document, users)
        self._expander = FlowExpander(self._flows)
        self._parsed: dict[Node, PlacedStep | FlowCall | None] = {}
        self._captured_anywhere: set[str] = set()

    def read(
        self, owner: MapNode, key: str, document: Document, captured: Iterable[str] = (), *, signs_in: bool = False
    ) -> StepList:
        """The steps under a key, given the names captured before them. Steps that sign in may not switch users."""
        entries = [(node, self._parse(node, document)) for node in step_nodes(owner, key, document)]
        count = sum(entry.flow.size if isinstance(entry, FlowCall) else 1 for _, entry in entries)
        if not entries or not check_step_count(count, owner.keys[key], document):
            return StepList(captured=frozenset(captured))
        known = set(captured)
        steps: list[PlacedStep] = []
        has_check = False
        for node, entry in entries:
            if isinstance(entry, FlowCall):
                found = self._expander.expand(entry, known)
                has_check |= entry.flow.may_check
            else:
                found = [entry] if entry else []
                has_check |= may_check(node)
            if isinstance(node, MapNode):
                self._check_users(found, node, document, signs_in=signs_in)
                if name := capture_of(node):
                    known.add(name)
            steps += found
        self._captured_anywhere |= known
        return StepList(tuple(steps), frozenset(known), checks_nothing=not has_check)

    def check_unused_flows(self) -> None:
        """Reports the mistakes in flows that no list has called."""
        self._expander.check_unused(self._captured_anywhere)

    def _parse(self, node: Node, document: Document) -> PlacedStep | FlowCall | None:
        if node not in self._parsed:
            if isinstance(node, MapNode) and DO in node.values:
                self._parsed[node] = self._flows.parse_call(node, document)
            else:
                self._parsed[node] = parse_step(node, document)
        return self._parsed[node]

    def _check_users(self, steps: list[PlacedStep], node: MapNode, document: Document, *, signs_in: bool) -> None:
        for placed in steps:
            if mistake := user_mistake(placed.step.switches_to, self._users, signs_in=signs_in):
                message, remedy = mistake
                where = f"at {placed.source.file}:{placed.source.line}, " if placed.source.via else ""
                document.report(node.first_key, where + message, remedy)
