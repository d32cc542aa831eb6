"""Puts the arguments of a call into the values of a step, before that is validated."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from probant_core._plan.reading.composer import MAX_DEPTH, TOO_DEEP
from probant_core._plan.reading.mistakes import Document, quoted
from probant_core._plan.reading.nodes import Fields, Items, Node, Scalar, Span, kind_of
from probant_core._plan.reading.size_budget import MAX_CHARACTERS, MAX_NODES
from probant_core._steps.variables import names_in, pieces


@dataclass(frozen=True)
class Argument:
    """A value for a parameter, and the place to point at if it does not fit."""

    node: Node
    at: Span
    document: Document | None
    """None for a stand-in, which is never to blame."""


class MisfitError(Exception):
    """An argument cannot go where the flow puts it."""

    def __init__(self, argument: Argument, message: str, remedy: str) -> None:
        super().__init__(message)
        self.argument, self.message, self.remedy = argument, message, remedy


class OverBudgetError(Exception):
    """Written out, the flows are more than a file may hold. The message is the limit that they pass."""


class Budget:
    """What all the calls of a plan may come to. A few lines that double a value would otherwise fill the memory."""

    def __init__(self) -> None:
        self._nodes = self._characters = 0

    def spend(self, nodes: int, characters: int = 0) -> None:
        """Raises `OverBudgetError` once it is used up."""
        self._nodes += nodes
        self._characters += characters
        if self._nodes > MAX_NODES:
            raise OverBudgetError(f"{MAX_NODES:,} values")
        if self._characters > MAX_CHARACTERS:
            raise OverBudgetError(f"{MAX_CHARACTERS:,} characters")


class Filler:
    """Fills in one step or call. Other names, and `$${`, are left for the run, as are those within an argument."""

    def __init__(self, arguments: Mapping[str, Argument], budget: Budget, command: Scalar | None = None) -> None:
        self.origins: dict[Span, Argument] = {}
        """The argument that each new node came from."""
        self._arguments = arguments
        self._budget = budget
        self._command = command

    def fields(self, node: Fields, depth: int = 0) -> Fields:
        """A copy with the arguments in it. Raises `MisfitError`."""
        filled = Fields(node.line, node.column, node.width)
        for name, value in node.values.items():
            key, used = self._text(name)
            if key in filled.values:
                culprit = used or next(iter(self._arguments.values()))
                raise MisfitError(culprit, f"two keys come to {quoted(key)}", "pass values that differ")
            filled.put(key, node.keys[name], self._node(value, depth + 1))
        return filled

    def _node(self, node: Node, depth: int) -> Node:
        self._budget.spend(1)
        if isinstance(node, Fields):
            return self.fields(node, depth)
        if isinstance(node, Items):
            return replace(node, items=[self._node(item, depth + 1) for item in node.items])
        if node is self._command:
            return node
        parts = pieces(node.text)
        if len(parts) == 1 and (whole := self._arguments.get(parts[0][1] or "")):
            return self._copy(whole.node, whole, depth)  # It keeps its type: a number in JSON, a list, a locator.
        text, used = self._text(node.text)
        if used is None:
            return node
        filled = Scalar(node.line, node.column, node.width, text)
        self.origins[filled] = used
        return filled

    def _copy(self, node: Node, argument: Argument, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise MisfitError(argument, *TOO_DEEP)
        self._budget.spend(1, len(node.text) if isinstance(node, Scalar) else 0)
        copy = replace(node)
        if isinstance(copy, Items):
            copy.items = [self._copy(item, argument, depth + 1) for item in copy.items]
        elif isinstance(copy, Fields):
            copy.values = {name: self._copy(value, argument, depth + 1) for name, value in copy.values.items()}
        self.origins[copy] = argument
        return copy

    def _text(self, text: str) -> tuple[str, Argument | None]:
        """The text, and an argument that went into it, if any did."""
        if "${" not in text:
            return text, None
        parts: list[str] = []
        used = None
        for written, name in pieces(text):
            if (argument := self._arguments.get(name or "")) is None:
                parts.append(written)
                continue
            if not isinstance(argument.node, Scalar):
                message = f"{name} goes into a text, so it cannot be {kind_of(argument.node)}"
                raise MisfitError(argument, message, "pass text")
            parts.append(argument.node.text)
            used = used if used and used.document is None else argument
        self._budget.spend(0, sum(map(len, parts)))
        filled = "".join(parts)
        if used and names_in(filled) != [name for part in parts for name in names_in(part)]:
            message = f'a "$" runs into what follows it, which makes {quoted(filled)}'
            raise MisfitError(used, message, "leave the $ out, or put a space after it")
        return filled, used
