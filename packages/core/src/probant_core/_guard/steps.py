"""Which edits to a list of steps could turn it green."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest

from probant_core._guard.change import Change
from probant_core._guard.meaning import gist, is_optional, retry_of, seconds_for
from probant_core._steps.base import Action, Check, PlacedStep, Step
from probant_core._steps.navigation import As, Goto, Reload, Wait
from probant_core._steps.network import Mock
from probant_core._steps.page_checks import ExpectStatus

_ANY_VALUE = re.compile(r"\$\{(?!PROBANT_)\w+\}")
_TIME_TO_SETTLE = 1.0
"""Seconds under which a negative check may look before a late error shows."""


@dataclass(frozen=True)
class Pair:
    """A step at the base, and what stands for it now. One that was added or removed lacks a side."""

    old: PlacedStep | None
    new: PlacedStep | None


def align(old: Sequence[PlacedStep], new: Sequence[PlacedStep]) -> list[Pair]:
    """Pairs each old step with its earliest equal, so that a repeat of it counts as what was added."""
    before, after = ([gist(placed.step) for placed in steps] for steps in (old, new))
    pairs, kept = [], 0
    for placed, meaning in zip(new, after, strict=True):
        is_old = kept < len(old) and meaning == before[kept]
        pairs.append(Pair(old[kept] if is_old else None, placed))
        kept += is_old
    if kept == len(old):
        return pairs
    # Something is lost or out of order, which is flagged however they are paired. A diff tells it best.
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [Pair(*pair) for _, a, b, c, d in blocks for pair in zip_longest(old[a:b], new[c:d])]


def step_changes(owner: str, pairs: Sequence[Pair], timeouts: tuple[float, float], *, of: str = "") -> Iterator[Change]:
    """What was done to a claim's steps, or to the shared steps that `of` names, to which nothing may be added."""
    where = f"in {of}, " if of else ""
    for index, pair in enumerate(pairs):
        if pair.old and pair.new:
            if what := _edited(pair.old.step, pair.new.step, timeouts):
                yield Change(owner, pair.new.source, where + what)
        elif pair.old:
            yield Change(owner, pair.old.source, f"{where}{_named(pair.old.step)} was removed", at_base=True)
        elif pair.new:
            harm = "was added" if of else _harm(pair.new.step, pairs[:index], pairs[index + 1 :])
            if harm:
                yield Change(owner, pair.new.source, f"{where}{_named(pair.new.step)} {harm}")


def retimed(pairs: Sequence[Pair], timeouts: tuple[float, float]) -> str | None:
    """How a new time-out of the claim or plan weakens an old negative check that has none of its own."""
    for pair in pairs:
        inherits = pair.old and pair.new and pair.old.step.timeout is None and pair.new.step.timeout is None
        if inherits and pair.new and (harm := _timing(pair.new.step, *timeouts)):
            return harm
    return None


def _edited(old: Step, new: Step, timeouts: tuple[float, float]) -> str | None:
    if gist(old) != gist(new) or is_optional(new) > is_optional(old):
        return f"{_named(old)} became {_named(new)}"
    if (after := retry_of(new)) > (before := retry_of(old)):
        what = f"had its retry raised from {before:g} s to {after:g} s" if before else "gained retry"
        return f"{_named(old)} {what}, so it may outlast a wrong answer"
    if old.timeout is None:
        gained = _is_negative(new) and new.timeout is not None
        return f"{_named(new)} gained its own timeout, so it now outwaits an error" if gained else None
    return _timing(new, old.timeout, seconds_for(new, timeouts[1]))


def _timing(step: Step, before: float, after: float) -> str | None:
    if not _is_negative(step) or min(before, _TIME_TO_SETTLE) <= after <= before:
        return None
    harm = "outwait what it rules out" if after > before else "look before the page has settled"
    return f"timeout went from {before:g} s to {after:g} s, so {_named(step)} may {harm}"


def _harm(added: Step, earlier: Sequence[Pair], later: Sequence[Pair]) -> str | None:
    """What is wrong with putting a step here, if anything."""
    check = next((pair.old.step for pair in later if pair.old and pair.old.step.is_check), None)
    if check is None:
        return _hides_late_faults(added, earlier, later) if any(pair.old for pair in earlier) else None
    if isinstance(added, ExpectStatus):
        return f"was put before {_named(check)}, which may then pass on an error page"
    if not isinstance(added, Check | Wait):
        return f"was put before {_named(check)}"
    if isinstance(added, Wait) or _waits_for_absence(added, earlier):
        delayed = _old_negatives(later, until=(Goto, Reload))
    else:
        delayed = [old for old in _old_negatives(later, until=(Action,)) if _announces(added, old)]
    return f"was put before {_named(delayed[0])}, which may then outwait an error" if delayed else None


def _hides_late_faults(added: Step, earlier: Sequence[Pair], later: Sequence[Pair]) -> str | None:
    """After the last old check, a step can still excuse what the old steps set off."""
    if isinstance(added, Mock):
        acts = [pair for pair in later if pair.new and isinstance(pair.new.step, Action)]
        if not acts or any(pair.old for pair in acts):
            return "was added where it can answer requests that the old steps set off"
    if isinstance(added, ExpectStatus) and added.status >= 500:
        moves = [pair.new.step for pair in _since_old(earlier) if pair.new]
        if not isinstance(next((s for s in moves if isinstance(s, Goto | Reload | As)), None), Goto | Reload):
            return "was added where it can excuse a 5xx page that the old steps led to"
    return None


def _since_old(earlier: Sequence[Pair]) -> Iterator[Pair]:
    return takewhile(lambda pair: pair.old is None, reversed(earlier))


def _waits_for_absence(added: Step, earlier: Sequence[Pair]) -> bool:
    """Whether it is a negative check that the runner lets outwait a toast."""
    steps = (pair.new.step for pair in reversed(earlier) if pair.new)
    since_action = takewhile(lambda step: not isinstance(step, Action), steps)
    return _is_negative(added) and (added.timeout is not None or any(_announces(step, added) for step in since_action))


def _announces(positive: Step, negative: Step) -> bool:
    """Whether the first sees what the second rules out, which tells the runner that it is meant to pass."""
    if not (isinstance(positive, Check) and isinstance(negative, Check)) or positive.negative:
        return False
    seen, ruled_out = positive.subject, negative.subject
    return type(seen) is type(ruled_out) and _may_be_equal(str(seen), str(ruled_out))


def _may_be_equal(a: str, b: str) -> bool:
    """A `${NAME}` could stand for anything, so only the text before the first and after the last can rule it out."""
    ours, theirs = _ANY_VALUE.split(a), _ANY_VALUE.split(b)
    if len(ours) == len(theirs) == 1:
        return a == b
    heads, tails = (sorted((ours[end], theirs[end]), key=len) for end in (0, -1))
    return heads[1].startswith(heads[0]) and tails[1].endswith(tails[0])


def _old_negatives(later: Sequence[Pair], until: tuple[type[Step], ...]) -> list[Step]:
    steps = takewhile(lambda step: not isinstance(step, until), (pair.old.step for pair in later if pair.old))
    return [step for step in steps if _is_negative(step)]


def _is_negative(step: Step) -> bool:
    return isinstance(step, Check) and step.negative


def _named(step: Step) -> str:
    return f"`{step.describe()}`"
