"""Finds the `${name}` parameters in a flow's steps, and substitutes the arguments of a call for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from probant_core._plan.reading.limits import MAX_DEPTH, TOO_DEEP, SizeBudget
from probant_core._plan.reading.mistakes import Span, quoted
from probant_core._plan.reading.nodes import ListNode, MapNode, Node, ScalarNode, kind_of, text_of
from probant_core._steps.capture import Capture
from probant_core._steps.shell import Cmd
from probant_core._steps.variables import names_in, names_in_command, pieces


@dataclass(frozen=True)
class Argument:
    """A value for a parameter, and the place to point at if it does not fit."""

    node: Node
    at: Span | None
    """None for a placeholder, whose mistakes are never reported."""


@dataclass
class ArgumentError(Exception):
    """An argument cannot go where the flow puts it."""

    argument: Argument
    message: str
    remedy: str


def is_parameter(name: str) -> bool:
    """Whether a flow's `${name}` is a parameter. Any other name is the environment's, or a captured one."""
    return name[:1].islower()


def command_of(step: MapNode) -> ScalarNode | None:
    """The shell command of a `cmd` step."""
    value = step.values.get(Cmd.key)
    run = value.values.get("run") if isinstance(value, MapNode) else value
    return run if isinstance(run, ScalarNode) else None


def capture_of(step: MapNode) -> str:
    """The name that a `capture` step sets, and "" for any other step."""
    value = step.values.get(Capture.key)
    return text_of(value.values.get("as")) if isinstance(value, MapNode) else ""


def parameters_in(node: Node, command: ScalarNode | None = None) -> tuple[str, ...]:
    """The parameters in a value, in order of first use. A variable that the command sets itself is not one."""
    names = [*names_under(node, skipped=command), *names_in_command(text_of(command))]
    return tuple(dict.fromkeys(filter(is_parameter, names)))


def names_under(node: Node, skipped: Node | None = None) -> Iterator[str]:
    """Every `${name}` in a value, keys included."""
    if isinstance(node, MapNode):
        for key, value in node.values.items():
            yield from names_in(key)
            yield from names_under(value, skipped)
    elif isinstance(node, ListNode):
        for item in node.items:
            yield from names_under(item, skipped)
    elif node is not skipped:
        yield from names_in(node.text)


class Substitution:
    """Puts arguments into one step or call. Other names, `$${` and names within an argument are left for the run."""

    def __init__(self, arguments: Mapping[str, Argument], budget: SizeBudget, skipped: Node | None = None) -> None:
        self.origins: dict[Span, Argument] = {}
        """The argument that each new node came from."""
        self._arguments = arguments
        self._budget = budget
        self._skipped = skipped

    def apply(self, node: MapNode, depth: int = 0) -> MapNode:
        """A copy with the arguments in it. Raises `ArgumentError`."""
        filled = node.only(())
        for name, value in node.values.items():
            key, used = self._text(name)
            if key in filled.values:
                culprit = used or next(iter(self._arguments.values()))
                raise ArgumentError(culprit, f"two keys become {quoted(key)}", "pass values that differ")
            filled.put(key, node.keys[name], self._node(value, depth + 1))
        return filled

    def _node(self, node: Node, depth: int) -> Node:
        self._budget.spend(1)
        if isinstance(node, MapNode):
            return self.apply(node, depth)
        if isinstance(node, ListNode):
            return replace(node, items=[self._node(item, depth + 1) for item in node.items])
        if node is self._skipped:
            return node
        parts = pieces(node.text)
        if len(parts) == 1 and (whole := self._arguments.get(parts[0][1] or "")):
            return self._copy(whole.node, whole, depth)  # It keeps its type: a number in JSON, a list, a locator.
        text, used = self._text(node.text)
        if used is None:
            return node
        filled = ScalarNode(node.document, node.line, node.column, node.width, text)
        self.origins[filled] = used
        return filled

    def _copy(self, node: Node, argument: Argument, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise ArgumentError(argument, *TOO_DEEP)
        self._budget.spend(1, len(text_of(node)))
        copy = replace(node)
        if isinstance(copy, ListNode):
            copy.items = [self._copy(item, argument, depth + 1) for item in copy.items]
        elif isinstance(copy, MapNode):
            copy.values = {name: self._copy(value, argument, depth + 1) for name, value in copy.values.items()}
        self.origins[copy] = argument
        return copy

    def _text(self, text: str) -> tuple[str, Argument | None]:
        """The filled-in text, and one of the arguments that went into it: a placeholder, if any did."""
        if "${" not in text:
            return text, None
        parts: list[str] = []
        used = None
        for written, name in pieces(text):
            if (argument := self._arguments.get(name or "")) is None:
                parts.append(written)
                continue
            if not isinstance(argument.node, ScalarNode):
                message = f"{name} goes into a text, so it cannot be {kind_of(argument.node)}"
                raise ArgumentError(argument, message, "pass text")
            parts.append(argument.node.text)
            if used is None or used.at:
                used = argument
        self._budget.spend(0, sum(map(len, parts)))
        filled = "".join(parts)
        if used and names_in(filled) != [name for part in parts for name in names_in(part)]:
            message = f'a "$" runs into what follows it, which makes {quoted(filled)}'
            raise ArgumentError(used, message, "leave the $ out, or put a space after it")
        return filled, used
