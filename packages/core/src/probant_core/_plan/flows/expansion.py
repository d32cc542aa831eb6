"""Replaces a `do` step with the steps of its flow."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from probant_core._plan.flows.arguments import (
    Argument,
    ArgumentError,
    Substitution,
    capture_of,
    command_of,
    names_under,
)
from probant_core._plan.flows.definitions import Flow, FlowCall, FlowDefinitions, FlowStep
from probant_core._plan.reading.limits import OverBudgetError, SizeBudget
from probant_core._plan.reading.mistakes import DeferredDocument
from probant_core._plan.reading.nodes import MapNode, ScalarNode, Span, text_of
from probant_core._plan.step_parser import parse_step
from probant_core._schema.base import Source
from probant_core._steps.base import PlacedStep
from probant_core._steps.variables import names_in_command

_STEP_COST = 10
"""In nodes: writing a step out takes about as long as parsing that many. Its arguments cost extra."""
_PLACEHOLDER = Argument(ScalarNode(text="1"), Span(), None)
"""Takes the place of a missing argument, so that the mistakes which do not depend on it are still found."""


@dataclass
class _Scope:
    """One call of a flow while it is being expanded."""

    call: FlowCall
    via: Source
    arguments: dict[str, Argument]
    captured: set[str]
    """All that has been captured so far, inside the flow or before it."""
    caller: "_Scope | None" = None
    stale: dict[str, str] = field(default_factory=dict)
    """The arguments that refer to a name which the flow has since captured again, each with that name."""

    def capture(self, name: str) -> None:
        self.captured.add(name)
        self.arguments.pop(name, None)
        self.stale |= {each: name for each, argument in self.arguments.items() if name in names_under(argument.node)}
        if self.caller:
            self.caller.capture(name)


class FlowExpander:
    """Expands the calls of one plan. They share a size budget, since a few lines can double a value many times."""

    def __init__(self, definitions: FlowDefinitions) -> None:
        self._definitions = definitions
        self._budget = SizeBudget()
        self._called: set[Flow] = set()

    def expand(self, call: FlowCall, captured: set[str]) -> list[PlacedStep]:
        """The valid steps. A parameter needs no argument if it is in `captured`, to which the flow's own are added."""
        arguments = {name: call.argument(name) for name in call.arguments.values}
        return self._expand_within_budget(_Scope(call, call.source, arguments, captured))

    def check_unused(self, captured: set[str]) -> None:
        """Reports the mistakes in flows that nothing has called, given all that the plan captures."""
        document = self._definitions.document
        for flow in self._definitions.flows.values():
            if flow not in self._called:
                call = FlowCall(flow, MapNode(), flow.at, document, document.source(flow.at))
                placeholders = dict.fromkeys(flow.parameters, _PLACEHOLDER)
                self._expand_within_budget(_Scope(call, call.source, placeholders, set(captured)))

    def _expand_within_budget(self, scope: _Scope) -> list[PlacedStep]:
        try:
            return list(self._expand(scope))
        except OverBudgetError as limit:
            message = f"with its flows written out, the plan is over the limit of {limit}"
            scope.call.document.report(scope.call.at, message, "split it among several plans")
            raise scope.call.document.mistakes.error() from None

    def _expand(self, scope: _Scope) -> Iterator[PlacedStep]:
        self._called.add(scope.call.flow)
        for entry in scope.call.flow.entries:
            self._budget.spend(_STEP_COST)
            source = Source(file=entry.source.file, line=entry.source.line, via=scope.via)
            try:
                used = _arguments_for(entry, scope)
                if isinstance(entry, FlowCall):
                    yield from self._expand(_Scope(entry, source, self._pass_on(entry, used), scope.captured, scope))
                    continue
                node, placed = self._fill_in(entry, used)
                if placed and all(argument.document for argument in used.values()):
                    yield PlacedStep(placed.step, source)
                if name := capture_of(node):
                    scope.capture(name)
            except ArgumentError as error:
                _report(error.argument, entry.source, error.message, error.remedy)

    def _pass_on(self, call: FlowCall, outer: dict[str, Argument]) -> dict[str, Argument]:
        """The arguments of a call inside a flow, with that flow's own arguments put into them."""
        arguments = {}
        for name in call.arguments.values.keys() & call.flow.parameters.keys():
            substitution = Substitution(outer, self._budget)
            node = substitution.apply(call.arguments.only([name])).values[name]
            origin = next(iter(substitution.origins.values()), None) or call.argument(name)
            arguments[name] = replace(origin, node=node)
        return arguments

    def _fill_in(self, step: FlowStep, used: dict[str, Argument]) -> tuple[MapNode, PlacedStep | None]:
        """A flow's step with the arguments in it, as a node and parsed. A mistake is reported at its argument."""
        if step.placed and not used:
            return step.node, step.placed
        command = command_of(step.node)
        _check_no_shell_injection(text_of(command), used)
        substitution = Substitution(used, self._budget, skipped=command)
        node = substitution.apply(step.node)
        document = DeferredDocument(self._definitions.document)
        placed = parse_step(node, document, is_as_written=False)
        for at, message, remedy in document.deferred:
            # While a placeholder is among them, no real argument is to blame for a mistake of the whole step.
            fallback = min(used.values(), key=lambda argument: argument.document is not None, default=None)
            if argument := substitution.origins.get(at, fallback):
                _report(argument, step.source, message, remedy)
            else:
                self._definitions.document.report(at, message, remedy)
        return node, placed


def _arguments_for(entry: FlowStep | FlowCall, scope: _Scope) -> dict[str, Argument]:
    """The arguments that an entry of a flow uses. A missing one is reported, and gets a placeholder."""
    call = scope.call
    used = {name: scope.arguments[name] for name in entry.parameters if name in scope.arguments}
    for name in entry.parameters:
        if name not in used and name not in scope.captured:
            used[name] = _PLACEHOLDER
            if name not in call.reported:
                message = f"the flow {call.flow.name} needs the argument {name}, for {entry.source}"
                call.document.report(call.at, message, f"write do: {{ flow: {call.flow.name}, {name}: ... }}")
    for name in used.keys() & scope.stale.keys():
        message = f"{name} holds ${{{scope.stale[name]}}}, which the flow captures again before it uses {name}"
        raise ArgumentError(used[name], message, "rename one of the two captures")
    return used


def _check_no_shell_injection(command: str, used: dict[str, Argument]) -> None:
    """Refuses an argument that the shell would run as code. `name: ${name}` is safe: it stays in the environment."""
    for name in names_in_command(command):
        if name in used and text_of(used[name].node) != f"${{{name}}}":
            remedy = f'give the cmd step stdin: "${{{name}}}", and read that in the command, as with "$(cat)"'
            raise ArgumentError(used[name], f"the argument {name} cannot be put into a command", remedy)


def _report(argument: Argument, step: Source, message: str, remedy: str) -> None:
    if argument.document:
        argument.document.report(argument.at, f"at {step}, {message}", remedy)
