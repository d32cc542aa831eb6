"""The result of checking a plan, and its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from probant_core._errors import Problem
from probant_core._plan.editing.serialize import inline
from probant_core._plan.model import Plan
from probant_core._plan.reading.mistakes import MAX_MISTAKES
from probant_core._schema.base import Source, shorten
from probant_core._text import plural

PLAN = "_plan"
"""The id under which a change to the whole plan is reported and waived."""

_MAX_CHANGES = 40
_MAX_LINE = 500


@dataclass(frozen=True)
class Change:
    """An edit that could let a broken app pass."""

    id: str
    """The claim or agent check, or `_plan`."""
    source: Source
    what: str
    at_base: bool = False
    """Whether `source` is a place in the base, as it is for what was removed."""
    waiver: str | None = None
    """The reason given for it, if one counts."""

    def __str__(self) -> str:
        place = f"{self.source} (at the base)" if self.at_base else self.source
        return f"{place}: {self.id}: {self.what}"


@dataclass(frozen=True)
class GuardResult:
    """Whether a plan is valid and, if it was compared with a base, no weaker than it was there."""

    plan: Plan | None = None
    """None if it has mistakes."""
    mistakes: tuple[Problem, ...] = ()
    base: str | None = None
    """The commit that it was compared with."""
    is_new: bool = False
    """Whether that commit had no plan."""
    changes: tuple[Change, ...] = ()

    @property
    def problems(self) -> tuple[Problem | Change, ...]:
        """The mistakes in the plan, or else the changes that have no waiver."""
        return self.mistakes or tuple(change for change in self.changes if not change.waiver)

    @property
    def waived(self) -> tuple[Change, ...]:
        """The changes that a waiver lets through."""
        return tuple(change for change in self.changes if change.waiver)

    @property
    def ok(self) -> bool:
        """Whether there are no problems."""
        return not self.problems

    def report(self) -> str:
        """The result as text of bounded length. Pass it through `plain` to show it."""
        lines = self._mistake_lines() if self.plan is None else self._change_lines(self.plan)
        return "\n".join(shorten(" ".join(line.splitlines()), _MAX_LINE) for line in lines)

    def _mistake_lines(self) -> Iterator[str]:
        for mistake in self.mistakes:
            yield from str(mistake).split("\n")
        count = plural(len(self.mistakes), "mistake")
        yield f"The plan has at least {count}." if len(self.mistakes) >= MAX_MISTAKES else f"The plan has {count}."

    def _change_lines(self, plan: Plan) -> Iterator[str]:
        base = f"the base ({self.base[:7]})" if self.base else None
        if unwaived := [change for change in self.changes if not change.waiver]:
            yield f"{plural(len(unwaived), 'change')} since {base} may weaken the plan:"
            yield from _listed(unwaived)
            yield from _remedy(unwaived[:_MAX_CHANGES], plan)
        else:
            untested = sum(not claim.steps for claim in plan.claims)
            detail = f", {untested} with no steps" if untested else ""
            yield f"The plan is sound: {plural(len(plan.claims), 'claim')}{detail}."
            if base and not self.waived:
                yield f"There was no plan at {base}." if self.is_new else f"Nothing was weakened since {base}."
        if self.waived:
            yield f"{plural(len(self.waived), 'change')} since {base} waived:"
            yield from _listed(self.waived)


def _listed(changes: Sequence[Change]) -> Iterator[str]:
    for _, group in groupby(changes[:_MAX_CHANGES], key=lambda change: change.id):
        same_id = list(group)
        yield from (f"  {change}" for change in same_id)
        if waiver := same_id[0].waiver:
            yield f"    because: {' '.join(waiver.split())}"
    if len(changes) > _MAX_CHANGES:
        yield f"  and {len(changes) - _MAX_CHANGES} more"


def _remedy(changes: Sequence[Change], plan: Plan) -> Iterator[str]:
    yield "Undo each, or if it is meant, say why in the plan:"
    yield "  waivers:"
    existing = {name.lower() for name in plan.waivers}
    for name in dict.fromkeys(change.id for change in changes):
        note = "  # reword it: the one there now was at the base too" if name.lower() in existing else ""
        yield f"    {name if name.startswith('_') else inline(name)}: <the reason>{note}"
