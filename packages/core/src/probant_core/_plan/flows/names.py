"""Which names a step or a call takes from the flow that holds it."""

from collections.abc import Iterator

from probant_core._plan.reading.nodes import Fields, Items, Node, Scalar
from probant_core._steps.capture import Capture
from probant_core._steps.shell import Cmd
from probant_core._steps.variables import names_in, names_in_command


def is_parameter(name: str) -> bool:
    """Any other name is the environment's, or a captured one."""
    return name[:1].islower()


def command_of(step: Fields) -> Scalar | None:
    """What a `cmd` step hands to the shell."""
    value = step.values.get(Cmd.key)
    run = value.values.get("run") if isinstance(value, Fields) else value
    return run if isinstance(run, Scalar) else None


def capture_of(step: Fields) -> str | None:
    """The name that a `capture` step gives."""
    value = step.values.get(Capture.key)
    name = value.values.get("as") if isinstance(value, Fields) else None
    return name.text if isinstance(name, Scalar) else None


def parameters_in(node: Fields, command: Scalar | None = None) -> tuple[str, ...]:
    """In the order of their first use. A variable that the command sets itself is none."""
    names = [name for text in _texts(node, command) for name in names_in(text)]
    names += names_in_command(command.text) if command else []
    return tuple(dict.fromkeys(filter(is_parameter, names)))


def holds_parameter(text: str) -> bool:
    """Whether an argument may yet change the text."""
    return any(map(is_parameter, names_in(text)))


def names_under(node: Node) -> set[str]:
    """Every name that a value refers to."""
    return {name for text in _texts(node, None) for name in names_in(text)}


def _texts(node: Node, skipped: Scalar | None) -> Iterator[str]:
    if isinstance(node, Scalar):
        if node is not skipped:
            yield node.text
    elif isinstance(node, Items):
        for item in node.items:
            yield from _texts(item, skipped)
    else:
        for key, value in node.values.items():
            yield key
            yield from _texts(value, skipped)
