"""Reads lists of steps."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from probant_core._plan.flows.expansion import Expander
from probant_core._plan.flows.library import Call, Library
from probant_core._plan.flows.names import capture_of
from probant_core._plan.reading.mistakes import Document
from probant_core._plan.reading.nodes import Fields, Node
from probant_core._plan.step import DO, is_within_limit, may_check, read_step, step_nodes, user_flaw
from probant_core._steps.base import PlacedStep
from probant_core._steps.navigation import As


@dataclass(frozen=True)
class Steps:
    """The sound steps of a list, with its flows written out."""

    placed: tuple[PlacedStep, ...] = ()
    captured: frozenset[str] = frozenset()
    """The names that have been captured by its end."""
    checks_nothing: bool = False
    """Whether there are steps, and it is certain that none is a check, even once their mistakes are fixed."""


class StepReader:
    """Reads the steps of one plan and of the files that it includes. A step that aliases repeat is validated once."""

    def __init__(self, top: Fields, document: Document, users: Collection[str]) -> None:
        self._users = users
        self._flows = Expander(Library(top, document, users))
        self._known: dict[Node, PlacedStep | Call | None] = {}
        self._captured_anywhere: set[str] = set()

    def read(
        self, owner: Fields, key: str, document: Document, captured: Iterable[str] = (), *, signs_in: bool = False
    ) -> Steps:
        """The steps under a key, which run after `captured` were. Steps that sign in may not switch to another user."""
        entries = [(node, self._entry(node, document)) for node in step_nodes(owner, key, document)]
        count = sum(entry.flow.size if isinstance(entry, Call) else 1 for _, entry in entries)
        if not entries or not is_within_limit(count, owner.keys[key], document):
            return Steps(captured=frozenset(captured))
        known, steps = set(captured), []
        for node, entry in entries:
            if not isinstance(node, Fields):
                continue
            found = self._flows.expand(entry, known) if isinstance(entry, Call) else [entry] if entry else []
            self._check_users(found, node, document, signs_in=signs_in)
            if name := capture_of(node):
                known.add(name)
            steps += found
        self._captured_anywhere |= known
        checks = any(entry.flow.may_check if isinstance(entry, Call) else may_check(node) for node, entry in entries)
        return Steps(tuple(steps), frozenset(known), checks_nothing=not checks)

    def finish(self) -> None:
        """Notes the mistakes that are left in flows which no list has called."""
        self._flows.try_the_rest(self._captured_anywhere)

    def _entry(self, node: Node, document: Document) -> PlacedStep | Call | None:
        if node not in self._known:
            if isinstance(node, Fields) and DO in node.values:
                self._known[node] = self._flows.library.call(node, document)
            else:
                self._known[node] = read_step(node, document)
        return self._known[node]

    def _check_users(self, steps: list[PlacedStep], node: Fields, document: Document, *, signs_in: bool) -> None:
        for each in steps:
            if type(each.step) is As and (flaw := user_flaw(each.step.user, self._users, signs_in=signs_in)):
                where = f"at {each.source.file}:{each.source.line}, " if each.source.via else ""
                document.note(next(iter(node.keys.values())), where + flaw[0], flaw[1])
