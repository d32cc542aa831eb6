"""Says what an export leaves out or checks differently, by name and place."""

from collections.abc import Iterator, Mapping, Sequence

from probant_core._export.spec import login_variable
from probant_core._plan import Claim, Plan
from probant_core._plan.needs import needs_of
from probant_core._steps.base import PlacedStep

_PER_WORKER = "session storage is not kept. Without setup_each, the steps run once in each worker."
_KEYS = {
    "headers": "they are not sent. If every origin may see them, put them in the config's extraHTTPHeaders.",
    "checks": "agent checks are not exported. Promote them to claims first.",
    "suite": "the project's own tests are not part of this file.",
    "log": "the app's log is not followed.",
    "mask": "no screenshots are compared.",
    "prepare": "there is no comparison with a base.",
    "setup": _PER_WORKER,
    "users": _PER_WORKER,
}
_NOT_READ = "iframes and shadow roots are not read"
_TOO_LATE = "what comes after a second with no request, or is gone a second later, is missed"
_UNSEEN = "what is transparent or off the screen counts as visible"
_STEPS = {
    "expect_text": f"{_NOT_READ}, and {_UNSEEN}.",
    "expect_no_text": f"{_NOT_READ}, and {_TOO_LATE}.",
    "expect_hidden": f"{_TOO_LATE}.",
    "expect_visible": f"{_UNSEEN}.",
    "expect_count": f"{_UNSEEN}. With a count of 0, {_TOO_LATE}.",
    "expect_url": "a sign-in page below the path also matches.",
    "http": "without `follow`, a 301 or 308 is not followed.",
    "cmd": "what a command leaves running is not stopped.",
}
"""Where a step can pass in Playwright and not in probant. The other way round, a failing test shows the difference."""
_NOT_HIDDEN = "Playwright's reports and traces do not hide its value."


def notes_on(plan: Plan, claims: Sequence[Claim], fixmes: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """The tests that are `fixme`, then the keys and the steps that lose something."""
    notes = [f"{claim_id} is test.fixme: {'; '.join(reasons)}." for claim_id, reasons in fixmes.items()]
    groups = [plan.setup, plan.before_each, *plan.users.values(), *(claim.steps for claim in claims)]
    return (*notes, *_on_keys(plan, claims), *_on_steps([placed for group in groups for placed in group]))


def _on_keys(plan: Plan, claims: Sequence[Claim]) -> Iterator[str]:
    for places in (plan.places, *(claim.places for claim in claims)):
        yield from (f"{key} at {place}: {_KEYS[key]}" for key, place in places.items() if key in _KEYS)
    if plan.base_url and ("@" in plan.base_url or "?" in plan.base_url):
        yield f"base_url at {plan.places['base_url']}: its password and query are left out. Use httpCredentials."
    for user, state in [(None, plan.state), *plan.user_states.items()]:
        if state is not None and state.is_login:
            yield f"state at {state.source}: put the path or the JSON of a saved sign-in in {login_variable(user)}."
    for name, place in needs_of(plan, claims).variables.items():
        yield f"${{{name}}} at {place}: {_NOT_HIDDEN}"


def _on_steps(steps: Sequence[PlacedStep]) -> Iterator[str]:
    lines: dict[tuple[str, str, str], set[int]] = {}
    for placed in steps:
        if difference := _NOT_HIDDEN if getattr(placed.step, "secret", False) else _STEPS.get(placed.step.key):
            lines.setdefault((placed.step.key, placed.source.file, difference), set()).add(placed.source.line)
    for (key, file, difference), numbers in lines.items():
        yield f"{key} at {file}:{', '.join(map(str, sorted(numbers)))}: {difference}"
