"""What a selection of claims needs before any of it runs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from probant_core._plan import Claim, Plan
from probant_core._schema.base import Source
from probant_core._steps.base import PlacedStep, Step
from probant_core._steps.variables import names_used

_OWN_NAMES = ("PROBANT_PORT", "PROBANT_UNIQUE")


@dataclass(frozen=True)
class Needs:
    """Of the claims together with the set-up and sign-ins that they rest on."""

    setup: bool
    users: tuple[str, ...]
    browser: bool
    url: bool
    variables: dict[str, Source]
    """The names to be read from the environment, each with the first step that does so."""


def needs_of(plan: Plan, claims: Sequence[Claim]) -> Needs:
    """Fresh claims skip the set-up's sign-in, but may rest on what its commands and calls put in place."""
    claims = [claim for claim in claims if claim.steps]
    seeds = any(placed.step.is_check and not placed.step.uses_page for placed in plan.setup)
    setup = plan.setup if any(not claim.fresh for claim in claims) or (claims and seeds) else ()
    users = {user: plan.users[user] for claim in claims for user in users_of(plan, claim)}
    variables: dict[str, Source] = {}
    shared = _note_variables(setup, set(), variables)
    by_user = {user: _note_variables(steps, shared, variables) for user, steps in users.items()}
    for claim in claims:
        known = shared.union(*(by_user[user] for user in users_of(plan, claim)))
        _note_variables(plan.before_each + claim.steps, known, variables)
    groups = [setup, *users.values(), *(plan.before_each + claim.steps for claim in claims)]
    steps = [placed.step for group in groups for placed in group]
    return Needs(bool(setup), tuple(users), any(s.uses_page for s in steps), any(map(needs_url, steps)), variables)


def users_of(plan: Plan, claim: Claim) -> list[str]:
    """The named users that the claim switches to."""
    return list(dict.fromkeys(p.step.switches_to for p in plan.before_each + claim.steps if p.step.switches_to))


def needs_url(step: Step) -> bool:
    """Whether the step names a path of the app, as opposed to a whole URL."""
    path = step.app_path
    return path is not None and not re.match(r"https?://|\*\*|\$\{", path, re.IGNORECASE)


def needs_app(steps: Iterable[PlacedStep]) -> bool:
    """Whether the steps can say anything while the app does not answer."""
    return any(placed.step.needs_app for placed in steps)


def _note_variables(steps: Iterable[PlacedStep], known: set[str], variables: dict[str, Source]) -> set[str]:
    """Adds the names that are used before anything captures them. Returns the names known afterwards."""
    known = {*known, *_OWN_NAMES}
    for placed in steps:
        for name in names_used(placed.step):
            if name not in known:
                variables.setdefault(name, placed.source)
        if placed.step.captures:
            known.add(placed.step.captures)
    return known
