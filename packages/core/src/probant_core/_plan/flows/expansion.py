"""Replaces a `do` step with the steps of its flow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from probant_core._plan.flows.arguments import (
    Argument,
    ArgumentError,
    Substitution,
    capture_of,
    command_of,
    names_under,
)
from probant_core._plan.flows.definitions import Flow, FlowCall, FlowStep
from probant_core._plan.reading.limits import OverBudgetError, SizeBudget
from probant_core._plan.reading.nodes import MapNode, ScalarNode, text_of
from probant_core._plan.step_parser import parse_step
from probant_core._schema.base import Source
from probant_core._steps.base import PlacedStep
from probant_core._steps.variables import names_in_command

_STEP_COST = 10
"""In nodes: writing a step out takes about as long as parsing that many. Its arguments cost extra."""


def expand(call: FlowCall, captured: set[str], budget: SizeBudget) -> list[PlacedStep]:
    """The valid steps. A parameter needs no argument if it is in `captured`, to which the flow's own are added."""
    arguments = {name: call.argument(name) for name in call.arguments.values}
    return _Expansion(call, call.source, arguments, captured, budget).run()


def check_unused(flows: Iterable[Flow], captured: set[str], budget: SizeBudget) -> None:
    """Reports the mistakes in flows that nothing has called, given all that the plan captures."""
    for flow in flows:
        if not flow.is_called:
            call = FlowCall(flow, MapNode(flow.at.document), flow.at, flow.at.source)
            placeholders = dict.fromkeys(flow.parameters, _placeholder(call))
            _Expansion(call, call.source, placeholders, set(captured), budget).run()


@dataclass
class _Expansion:
    """One call of a flow while it is being written out."""

    call: FlowCall
    via: Source
    arguments: dict[str, Argument]
    captured: set[str]
    """All that has been captured so far, inside the flow or before it."""
    budget: SizeBudget
    caller: "_Expansion | None" = None
    stale: dict[str, str] = field(default_factory=dict)
    """The arguments that refer to a name which the flow has since captured again, each with that name."""

    def run(self) -> list[PlacedStep]:
        try:
            return list(self.steps())
        except OverBudgetError as limit:
            message = f"with its flows written out, the plan is over the limit of {limit}"
            self.call.at.report(message, "split it among several plans")
            raise self.call.at.document.mistakes.error() from None

    def steps(self) -> Iterator[PlacedStep]:
        self.call.flow.is_called = True
        for entry in self.call.flow.entries:
            self.budget.spend(_STEP_COST)
            source = Source(file=entry.source.file, line=entry.source.line, via=self.via)
            try:
                used = self._arguments_for(entry)
                if isinstance(entry, FlowCall):
                    arguments = self._pass_on(entry, used)
                    yield from _Expansion(entry, source, arguments, self.captured, self.budget, self).steps()
                    continue
                node, placed = self._fill_in(entry, used)
                if placed and all(argument.at for argument in used.values()):
                    yield PlacedStep(placed.step, source)
                if name := capture_of(node):
                    self.capture(name)
            except ArgumentError as error:
                _report(error.argument, entry.source, error.message, error.remedy)

    def capture(self, name: str) -> None:
        self.captured.add(name)
        self.arguments.pop(name, None)
        self.stale |= {each: name for each, argument in self.arguments.items() if name in names_under(argument.node)}
        if self.caller:
            self.caller.capture(name)

    def _arguments_for(self, entry: FlowStep | FlowCall) -> dict[str, Argument]:
        """The arguments that an entry of the flow uses. A missing one is reported, and gets a placeholder."""
        call = self.call
        used = {name: self.arguments[name] for name in entry.parameters if name in self.arguments}
        for name in entry.parameters:
            if name not in used and name not in self.captured:
                used[name] = _placeholder(call)
                if name not in call.reported:
                    message = f"the flow {call.flow.name} needs the argument {name}, for {entry.source}"
                    call.at.report(message, f"write do: {{ flow: {call.flow.name}, {name}: ... }}")
        for name in used.keys() & self.stale.keys():
            message = f"{name} holds ${{{self.stale[name]}}}, which the flow captures again before it uses {name}"
            raise ArgumentError(used[name], message, "rename one of the two captures")
        return used

    def _pass_on(self, call: FlowCall, outer: dict[str, Argument]) -> dict[str, Argument]:
        """The arguments of a call inside the flow, with the flow's own arguments put into them."""
        arguments = {}
        for name in call.arguments.values.keys() & call.flow.parameters.keys():
            substitution = Substitution(outer, self.budget)
            node = substitution.apply(call.arguments.only([name])).values[name]
            origin = next(iter(substitution.origins.values()), None) or call.argument(name)
            arguments[name] = replace(origin, node=node)
        return arguments

    def _fill_in(self, step: FlowStep, used: dict[str, Argument]) -> tuple[MapNode, PlacedStep | None]:
        """A step with the arguments in it, as a node and parsed. A mistake is reported at its argument."""
        if step.placed and not used:
            return step.node, step.placed
        command = command_of(step.node)
        _check_no_shell_injection(text_of(command), used)
        substitution = Substitution(used, self.budget, skipped=command)
        node = substitution.apply(step.node)
        with node.document.mistakes.held_back() as mistakes:
            placed = parse_step(node, is_as_written=False)
        for at, message, remedy in mistakes:
            # While a placeholder is among them, no real argument is to blame for a mistake of the whole step.
            fallback = min(used.values(), key=lambda argument: argument.at is not None, default=None)
            if argument := substitution.origins.get(at, fallback):
                _report(argument, step.source, message, remedy)
            else:
                at.report(message, remedy)
        return node, placed


def _placeholder(call: FlowCall) -> Argument:
    """Takes the place of a missing argument, so that the mistakes which do not depend on it are still found."""
    return Argument(ScalarNode(call.at.document, text="1"), None)


def _check_no_shell_injection(command: str, used: dict[str, Argument]) -> None:
    """Refuses an argument that the shell would run as code. `name: ${name}` is safe: it stays in the environment."""
    for name in names_in_command(command):
        if name in used and text_of(used[name].node) != f"${{{name}}}":
            remedy = f'give the cmd step stdin: "${{{name}}}", and read that in the command, as with "$(cat)"'
            raise ArgumentError(used[name], f"the argument {name} cannot be put into a command", remedy)


def _report(argument: Argument, step: Source, message: str, remedy: str) -> None:
    if argument.at:
        argument.at.report(f"at {step}, {message}", remedy)
