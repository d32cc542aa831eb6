"""Compares two plans. Only what is known to be harmless is free: any other difference is a change."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from probant_core._guard.change import PLAN, Change, became, other_fields, shown
from probant_core._guard.meaning import browser_meaning, header_meaning
from probant_core._guard.steps import align, retimed, step_changes
from probant_core._plan.keys import SCREENS, SuiteKeys
from probant_core._plan.model import Claim, Plan
from probant_core._plan.state import State
from probant_core._schema.base import Source
from probant_core._schema.browser import BrowserSettings
from probant_core._schema.viewport import Screen

_WHERE_A_PLAN_IS = {"path", "root", "places", "checks_path"}
_FREE_IN_PLAN = {*_WHERE_A_PLAN_IS, "parallel", "keep_runs", "mask", "waivers", "start_timeout", "log"}
_RULED_IN_PLAN = {"reuse_server", "headers", "suite", "screen", "timeout", "allow", "browser", "state"}
_PARTS_OF_PLAN = {"setup", "before_each", "users", "user_states", "claims", "checks"}
_FREE_IN_CLAIM = {"id", "says", "source", "places", "mask", "tags"}
_RULED_IN_CLAIM = {"steps", "screen", "timeout", "allow", "browser"}
_FREE_IN_CHECK = {"id", "name", "source", "secrets"}


def changes_between(old: Plan, new: Plan) -> list[Change]:
    """Every edit that is not free, waived or not."""
    found = [*_settings(old, new), *_shared_steps(old, new), *_claims(old, new), *_agent_checks(old, new)]
    return list(dict.fromkeys(found))  # Each claim that inherits a changed setting reports it.


def with_waivers(changes: list[Change], old: Mapping[str, str], new: Mapping[str, str]) -> list[Change]:
    """Gives each change the waiver for its id, unless the base had that waiver in the same words."""
    spent = {(name.lower(), *reason.split()) for name, reason in old.items()}
    fresh = {name.lower(): why.strip() for name, why in new.items() if (name.lower(), *why.split()) not in spent}
    return [replace(change, waiver=fresh.get(change.id.lower())) for change in changes]


def first_line(plan: Plan) -> Source:
    """The place for a change that has no line of its own."""
    return next(iter(plan.places.values()), Source(file=plan.path.name if plan.path else "", line=1))


def _of_plan(old: Plan, new: Plan, key: str, what: str) -> Change:
    if key in old.places and key not in new.places:
        return Change(PLAN, old.places[key], what, at_base=True)
    return Change(PLAN, new.places.get(key) or first_line(new), what)


def _settings(old: Plan, new: Plan) -> Iterator[Change]:
    from probant_core._redaction.redactor import Redactor

    hidden = Redactor()
    for plan in (old, new):
        hidden.add_url(plan.base_url or "")
    others = other_fields(old, new, _FREE_IN_PLAN | _RULED_IN_PLAN | _PARTS_OF_PLAN)
    found = [(key, hidden.text(what)) for key, what in others]
    if new.reuse_server and not old.reuse_server:
        found.append(("reuse_server", "reuse_server was turned on"))
    before, after = header_meaning(old.headers), header_meaning(new.headers)
    if names := sorted({name for name, _ in before.items() ^ after.items()}):
        found.append(("headers", f"headers changed: {', '.join(names)}"))  # Their values may be secrets.
    if old.state != new.state:
        found.append(("state", _restated("state", old.state, new.state)))
    if old.suite:
        found += [("suite", what) for what in _narrowed(old.suite, new.suite)]
    # Claims carry their own copy of these, so here they count only for what else runs under them.
    if old.checks and old.screen != new.screen:
        found.append(("viewport", _resized(old.screen, new.screen)))
    if old.checks or old.setup or old.users:
        found += [("allow", _allowed(entry)) for entry in new.allow if entry not in old.allow]
        found += [("browser", what) for what in _resettings(old.browser, new.browser)]
    return (_of_plan(old, new, key, what) for key, what in found)


def _narrowed(old: SuiteKeys, new: SuiteKeys | None) -> Iterator[str]:
    if new is None:
        yield "the suite was dropped"
        return
    is_wider = {
        "grep": new.grep is None,
        "projects": not new.projects or (bool(old.projects) and set(old.projects) <= set(new.projects)),
    }
    for name, after in new:
        if after != (before := getattr(old, name)) and not is_wider.get(name):
            yield became(f"the suite's {name}", before or None, after)


def _shared_steps(old: Plan, new: Plan) -> Iterator[Change]:
    timeouts = old.timeout, new.timeout
    yield from step_changes(PLAN, align(old.before_each, new.before_each), timeouts, of="before_each")
    lists = {"setup": align(old.setup, new.setup)}
    for name, steps in old.users.items():
        if name in new.users:
            lists[f"the sign-in of {name}"] = align(steps, new.users[name])
            if (before := old.user_states.get(name)) != (after := new.user_states.get(name)):
                what = _restated(f"the state of {name}", before, after)
                yield Change(PLAN, after.source, what) if after else _of_plan(old, new, "users", what)
        else:
            yield _of_plan(old, new, "users", f"the user {name} was removed")
    for name, pairs in lists.items():
        yield from step_changes(PLAN, pairs, timeouts, of=name)
        if harm := retimed(pairs, timeouts):
            yield _of_plan(old, new, "timeout", harm)


def _claims(old: Plan, new: Plan) -> Iterator[Change]:
    now = {claim.id.lower(): claim for claim in new.claims}
    before_each = align(old.before_each, new.before_each)
    for was in old.claims:
        claim = now.get(was.id.lower())
        if claim is None:
            yield Change(was.id, was.source, "the claim was removed", at_base=True)
            continue
        pairs, timeouts = align(was.steps, claim.steps), (was.timeout, claim.timeout)
        if was.steps and not claim.steps:
            yield Change(claim.id, claim.source, "all its steps were removed")
        else:
            yield from step_changes(claim.id, pairs, timeouts)
        for name, what in other_fields(was, claim, _FREE_IN_CLAIM | _RULED_IN_CLAIM):
            yield _of_claim(claim, name, what)
        for key, what, is_plan_wide in _inherited(old, new, was, claim, retimed([*pairs, *before_each], timeouts)):
            yield _of_plan(old, new, key, what) if is_plan_wide else _of_claim(claim, key, what)


def _inherited(old: Plan, new: Plan, was: Claim, claim: Claim, timing: str | None) -> Iterator[tuple[str, str, bool]]:
    """Changes to the settings that a claim may take from the plan, and whether the plan's own key made each."""
    if was.screen != claim.screen:
        yield "viewport", _resized(was.screen, claim.screen), (was.screen, claim.screen) == (old.screen, new.screen)
    for what in _resettings(was.browser, claim.browser):
        yield "browser", what, what in _resettings(old.browser, new.browser)
    if timing:
        yield "timeout", timing, (was.timeout, claim.timeout) == (old.timeout, new.timeout)
    for entry in claim.allow:
        if entry not in was.allow:
            yield "allow", _allowed(entry), entry in new.allow


def _of_claim(claim: Claim, key: str, what: str) -> Change:
    return Change(claim.id, claim.places.get(key, claim.source), what)


def _agent_checks(old: Plan, new: Plan) -> Iterator[Change]:
    now = {check.id.lower(): check for check in new.checks}
    old_ids = {claim.id.lower() for claim in old.claims}
    added = {claim.id.lower(): claim for claim in new.claims if claim.id.lower() not in old_ids}
    for was in old.checks:
        if claim := added.get(was.id.lower()):
            yield Change(claim.id, claim.source, "this new claim runs instead of the agent check with its id")
        check = now.get(was.id.lower())
        if check is None:
            yield Change(was.id, was.source, "the agent check was removed", at_base=True)
            continue
        for _, what in other_fields(was, check, {*_FREE_IN_CHECK, "observe_only"}):
            yield Change(check.id, check.source, f"the agent check's {what}")
        if check.observe_only and not was.observe_only:
            yield Change(check.id, check.source, "the agent check was made observeOnly")


def _allowed(entry: str) -> str:
    return f"allow gained {shown(entry)}"


def _restated(name: str, before: State | None, after: State | None) -> str:
    return became(name, before and before.given, after and after.given)


def _resettings(old: BrowserSettings, new: BrowserSettings) -> list[str]:
    """Any setting may show the app another side of itself. Only minding certificates again is surely stricter."""
    before, after = browser_meaning(old), browser_meaning(new)
    return [
        became(f"the browser's {name}", before[name], value)
        for name, value in after.items()
        if value != before[name] and (name, value) != ("ignore_https_errors", False)
    ]


def _resized(before: Screen, after: Screen) -> str:
    names = {screen: name for name, screen in SCREENS.items()}
    was, now = (names.get(screen, f"{screen.width}x{screen.height}") for screen in (before, after))
    return f"viewport was {was} and is now {now}"
