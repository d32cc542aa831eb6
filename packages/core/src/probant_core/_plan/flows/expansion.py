"""Writes out the steps that a call stands for."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from probant_core._plan.flows.arguments import Argument, Budget, Filler, MisfitError, OverBudgetError
from probant_core._plan.flows.library import Call, Flow, Library, Template
from probant_core._plan.flows.names import capture_of, command_of, names_under
from probant_core._plan.reading.mistakes import Relay
from probant_core._plan.reading.nodes import Fields, Scalar, Span
from probant_core._plan.step import read_step
from probant_core._schema.base import Source
from probant_core._steps.base import PlacedStep
from probant_core._steps.variables import names_in_command

_ENTRY_COST = 10
"""In nodes. A step that is written out takes about as long as reading so many. What is filled in costs more."""
_STAND_IN = Argument(Scalar(1, 1, 1, "1"), Span(1, 1, 1), None)
"""Takes the place of an argument that nobody gave, so that the mistakes which do not hang on it are still found."""


@dataclass
class _Scope:
    """One run through a flow."""

    call: Call
    via: Source
    arguments: dict[str, Argument]
    captured: set[str]
    """All that has been captured so far, inside the flow or before it."""
    stale: dict[str, str] = field(default_factory=dict)
    """The arguments that refer to a name which the flow has since captured anew, each with that name."""

    def after_capture(self, name: str) -> None:
        self.captured.add(name)
        self.arguments.pop(name, None)
        self.stale |= {each: name for each, argument in self.arguments.items() if name in names_under(argument.node)}


class Expander:
    """Expands the calls of one plan."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._budget = Budget()
        self._called: set[Flow] = set()

    def expand(self, call: Call, captured: set[str]) -> list[PlacedStep]:
        """The sound steps. A parameter needs no argument if it is in `captured`, to which the flow's own are added."""
        arguments = {
            name: Argument(node, _spot(call, name), call.document) for name, node in call.arguments.values.items()
        }
        return self._within_budget(_Scope(call, call.source, arguments, captured))

    def try_the_rest(self, captured: set[str]) -> None:
        """Finds the mistakes in the calls of flows that nothing has called, given all that the plan captures."""
        for flow in self.library.flows.values():
            if flow not in self._called:
                call = Call(flow, Fields(1, 1, 1), flow.at, self.library.document, (), frozenset())
                stand_ins = dict.fromkeys(flow.parameters, _STAND_IN)
                self._within_budget(_Scope(call, call.source, stand_ins, set(captured)))

    def _within_budget(self, scope: _Scope) -> list[PlacedStep]:
        try:
            return [each for each in self._run(scope) if isinstance(each, PlacedStep)]
        except OverBudgetError as limit:
            document = scope.call.document
            message = f"with its flows written out, the plan is over the limit of {limit}"
            document.note(scope.call.at, message, "split it among several plans")
            raise document.mistakes.error() from None

    def _run(self, scope: _Scope) -> Iterator[PlacedStep | str]:
        """Each step, and each name as it is captured."""
        self._called.add(scope.call.flow)
        for entry in scope.call.flow.entries:
            self._budget.spend(_ENTRY_COST)
            here = entry.source
            try:
                for each in self._entry(entry, here, scope):
                    if isinstance(each, str):
                        scope.after_capture(each)
                    yield each
            except MisfitError as misfit:
                _blame(misfit.argument, here, misfit.message, misfit.remedy)

    def _entry(self, entry: Template | Call, here: Source, scope: _Scope) -> Iterator[PlacedStep | str]:
        missing = [name for name in entry.names if name not in scope.arguments and name not in scope.captured]
        for name in missing:
            if name not in scope.call.botched:
                message = f"the flow {scope.call.flow.name} needs the argument {name}, for {here}"
                remedy = f"write do: {{ flow: {scope.call.flow.name}, {name}: ... }}"
                scope.call.document.note(scope.call.at, message, remedy)
        used = {name: scope.arguments[name] for name in entry.names if name in scope.arguments}
        for name in used.keys() & scope.stale.keys():
            message = f"{name} holds ${{{scope.stale[name]}}}, which the flow captures anew before it uses {name}"
            raise MisfitError(used[name], message, "rename one of the two captures")
        used |= dict.fromkeys(missing, _STAND_IN)
        source = Source(file=here.file, line=here.line, via=scope.via)
        if isinstance(entry, Call):
            yield from self._run(_Scope(entry, source, self._handed_on(entry, used), scope.captured))
        else:
            yield from self._step(entry, used, here, source)

    def _handed_on(self, call: Call, outer: dict[str, Argument]) -> dict[str, Argument]:
        arguments = {}
        for name in call.arguments.values.keys() & call.flow.parameters.keys():
            filler = Filler(outer, self._budget)
            node = filler.fields(call.arguments.only([name])).values[name]
            origin = next(iter(filler.origins.values()), None)
            arguments[name] = replace(origin, node=node) if origin else Argument(node, _spot(call, name), call.document)
        return arguments

    def _step(
        self, template: Template, used: dict[str, Argument], here: Source, source: Source
    ) -> Iterator[PlacedStep | str]:
        node, placed = template.node, template.placed
        if used or placed is None:
            _keep_out_of_the_shell(node, used)
            filler = Filler(used, self._budget, command_of(node))
            node = filler.fields(node)

            def blame(at: Span, message: str, remedy: str) -> None:
                if argument := filler.origins.get(at) or _likeliest(used):
                    _blame(argument, here, message, remedy)
                else:
                    self.library.document.note(at, message, remedy)

            placed = read_step(node, Relay(self.library.document, blame), is_as_written=False)
        if placed and all(argument.document for argument in used.values()):
            yield PlacedStep(placed.step, source)
        if name := capture_of(node):
            yield name


def _keep_out_of_the_shell(step: Fields, used: dict[str, Argument]) -> None:
    """The shell would take an argument for code. One that only hands on its own name is in the environment."""
    command = command_of(step)
    for name in names_in_command(command.text) if command else ():
        if name in used and getattr(used[name].node, "text", None) != f"${{{name}}}":
            remedy = f'give the cmd step stdin: "${{{name}}}", and read that in the command, as with "$(cat)"'
            raise MisfitError(used[name], f"the argument {name} cannot be put into a command", remedy)


def _likeliest(used: dict[str, Argument]) -> Argument | None:
    """For a mistake of the whole step. While a stand-in is among them, no real argument is to blame."""
    return min(used.values(), key=lambda argument: argument.document is not None, default=None)


def _blame(argument: Argument, step: Source, message: str, remedy: str) -> None:
    if argument.document:
        argument.document.note(argument.at, f"at {step}, {message}", remedy)


def _spot(call: Call, name: str) -> Span:
    node = call.arguments.values[name]
    return node if isinstance(node, Scalar) and node.width else call.arguments.keys[name]
