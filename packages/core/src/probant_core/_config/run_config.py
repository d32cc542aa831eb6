"""Everything that can be found wrong with a run before any of it starts."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from probant_core._app import Address, free_port
from probant_core._config.secrets import redactor_for
from probant_core._errors import UsageError
from probant_core._plan import Claim, Plan, load_checks, plan_or_defaults
from probant_core._plan.keys import SuiteKeys
from probant_core._plan.needs import Needs, needs_of
from probant_core._process.model_keys import KEY_NAMES, environment_without_keys
from probant_core._redaction import Redactor
from probant_core._schema.agent import AgentCheck
from probant_core._schema.base import Source
from probant_core._schema.options import RunOptions
from probant_core._shards.split import dealt
from probant_core._steps.variables import fill_in, for_shell, names_in

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True)
class RunConfig:
    """A plan and its options, resolved against the environment."""

    options: RunOptions
    plan: Plan
    """With only the kinds of check that this run is about."""
    claim_ids: frozenset[str]
    """Of all the plan's claims, in lower case."""
    own_ids: frozenset[str]
    """Of the claims and agent checks that this run lists: all of them, unless it is a shard."""
    selected: tuple[Claim, ...]
    needs: Needs
    address: Address | None
    start: str | None
    headers: Mapping[str, str]
    environment: Mapping[str, str]
    redactor: Redactor

    @property
    def runs(self) -> Path:
        """The folder that the run's own goes in."""
        return self.options.cwd / self.options.out if self.options.out else own_runs(self.plan.root)

    @property
    def keep(self) -> int | None:
        """How many runs that folder holds, if it is pruned. Shards that are run in turn must last until the merge."""
        return (
            None if self.options.out else max(self.plan.keep_runs, self.options.shard[1] if self.options.shard else 0)
        )


def own_runs(root: Path) -> Path:
    """Where a project keeps its runs."""
    return root / ".probant" / "runs"


def resolve(options: RunOptions, checks: tuple[AgentCheck, ...] = ()) -> RunConfig:
    """Raises `UsageError` for anything that the user must fix first. Any `checks` are all that is to run."""
    whole = plan_or_defaults(options.cwd, options.plan)
    plan = replace(whole, claims=(), suite=None, checks=checks) if checks else _narrowed(whole, options)
    if options.shard and options.require_proof:
        raise UsageError("One shard cannot tell whether any check proves the change. Give --require-proof to `merge`.")
    own = _own_ids(plan, options)
    selected = tuple(claim for claim in plan.claims if claim.id in own and options.selects(claim.id))
    needs = needs_of(plan, selected)
    environment = _environment(plan)
    given = options.url or environment.get("PROBANT_BASE_URL") or environment.get("PROVEPR_BASE_URL")
    runs_something = any(claim.steps for claim in selected)
    has_others = plan.suite is not None or any(c.id in own and options.selects(c.id) for c in plan.checks)
    wants_app = has_others or needs.url or needs.browser or (runs_something and plan.start is not None)
    of_app = [*plan.headers.values(), *([plan.base_url] if plan.base_url and not given else [])] if wants_app else []
    wanted = {name: "the plan" for text in of_app for name in names_in(text)}
    require_variables({name: str(source) for name, source in needs.variables.items()} | wanted, environment)

    address, start = _target(plan, given, environment) if wants_app else (None, None)
    if address is None and plan.path is None and plan.suite:
        raise UsageError(
            f"There is no plan in {options.cwd} or above it, and no URL. "
            "Run `probant init`, or pass --url to run the project's Playwright suite against a deployment."
        )
    if address is None and (needs.url or has_others):
        raise UsageError("The checks need the app, but there is no URL. Add `base_url` to the plan, or pass --url.")
    headers = {name.lower(): fill_in(value, environment) for name, value in plan.headers.items()} if wants_app else {}
    headers |= {name.lower(): value for name, value in options.headers.items()}
    _check_headers(headers)
    # Of the whole plan: the app and the commands get a secret also when the claim that names it is not selected.
    of_checks = (name for check in (*whole.checks, *plan.checks) for name in check.secrets)
    redactor = redactor_for([*names_in(_steps_and_headers(whole)), *of_checks], headers, address, options)
    for origin in options.allow_origins:
        Address.parse(origin)
    claim_ids = frozenset(claim.id.lower() for claim in whole.claims)
    return RunConfig(options, plan, claim_ids, own, selected, needs, address, start, headers, environment, redactor)


def app_inputs(options: RunOptions) -> RunConfig:
    """The inputs for opening the plan's app, and running none of its checks."""
    opening = AgentCheck("app", "", "", "", Source(file="", line=1))
    return resolve(options, (opening,))


def _narrowed(plan: Plan, options: RunOptions) -> Plan:
    """The plan with only the kinds of check that this run is about."""
    if options.verifies:
        checks = load_checks(options.cwd / options.checks, plan.root) if options.checks else plan.checks
        if not options.checks and plan.checks_path is None:
            raise UsageError("There are no checks to verify. Pass --checks FILE, or add `checks: FILE` to the plan.")
        return replace(plan, claims=(), suite=None, checks=checks)
    if options.suite_alone or plan.path is None:
        return replace(plan, claims=(), checks=(), suite=plan.suite or SuiteKeys())
    claim_ids = {claim.id.lower() for claim in plan.claims}
    # A check that has been promoted is now that claim.
    checks = tuple(check for check in plan.checks if check.id.lower() not in claim_ids)
    own_ids = claim_ids | {check.id.lower() for check in checks}
    no_tests = (options.only or options.picks) and all(name.lower() in own_ids for name in options.only)
    return replace(plan, checks=checks, suite=None if no_tests else plan.suite)


def _own_ids(plan: Plan, options: RunOptions) -> frozenset[str]:
    idle = {claim.id for claim in plan.claims if not claim.steps}
    ids = [*(claim.id for claim in plan.claims), *(check.id for check in plan.checks)]
    return frozenset(dealt(sorted(ids, key=lambda name: name in idle or not options.selects(name)), options))


def _environment(plan: Plan) -> dict[str, str]:
    """For the app, the commands and the suite. They get a model's key only if the plan names it."""
    held = [name for name in KEY_NAMES if name in os.environ]
    written = _written(plan) if held else ""
    named = {name: os.environ[name] for name in held if re.search(rf"\$\{{?{name}\b", written)}
    return {**environment_without_keys(), **named, "PROBANT_PORT": str(free_port())}


def _written(plan: Plan) -> str:
    """All the plan's text that can name a variable."""
    return " ".join([plan.start or "", plan.prepare or "", _steps_and_headers(plan)])


def _steps_and_headers(plan: Plan) -> str:
    groups = [plan.setup, plan.before_each, *plan.users.values(), *(claim.steps for claim in plan.claims)]
    steps = (placed.step.model_dump_json(exclude_unset=True) for group in groups for placed in group)
    return " ".join([*plan.headers.values(), *steps])


def check_only(only: Iterable[str], ids: Iterable[str]) -> None:
    """Raises `UsageError` if `--only` names a check that is not there."""
    known = {check_id.lower(): check_id for check_id in ids}
    if unknown := [name for name in only if name.lower() not in known]:
        guesses = [known[guess] for name in unknown for guess in get_close_matches(name.lower(), known, 1)]
        listed = ", ".join(list(known.values())[:20]) or "none"
        remedy = f"Did you mean {', '.join(guesses)}?" if guesses else f"The ids are: {listed}."
        raise UsageError(f"--only names {', '.join(unknown)}, but no check has that id. {remedy}")


def require_variables(places: Mapping[str, str], environment: Mapping[str, str]) -> None:
    if unset := [f"${{{name}}} ({place})" for name, place in places.items() if name not in environment]:
        raise UsageError(
            f"The plan uses {', '.join(unset)}, which the environment does not set. "
            "Set it, or write $${ where a literal ${ is meant."
        )


def _target(plan: Plan, given: str | None, environment: Mapping[str, str]) -> tuple[Address | None, str | None]:
    """A URL from outside that is not the plan's own is a deployment, so there is nothing to start."""
    start = plan.start and for_shell(plan.start)
    known = plan.base_url is not None and all(name in environment for name in names_in(plan.base_url))
    planned = fill_in(plan.base_url, environment) if plan.base_url and known else None
    if not given:
        return (Address.parse(planned) if planned is not None else None), start
    address = Address.parse(given.replace("${PROBANT_PORT}", environment["PROBANT_PORT"]))
    same = plan.base_url is None or (bool(planned) and address.base.rstrip("/") == (planned or "").rstrip("/"))
    return address, start if same else None


def _check_headers(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise UsageError("A header's name may hold only letters, digits and dashes. Write --header NAME=VALUE.")
        if not (value.isascii() and value.isprintable()):
            raise UsageError(f"The header {name} has a line break or a character outside ASCII. Remove or encode it.")
