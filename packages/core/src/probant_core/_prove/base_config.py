"""What the base's run is made of, and what keeps the head's app from standing in for the base."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from probant_core._app import Address, free_port
from probant_core._app.address import is_localhost, is_loopback
from probant_core._config.run_config import RunConfig
from probant_core._errors import UsageError
from probant_core._git.clone import without_git_pointers
from probant_core._plan import Claim, Plan
from probant_core._plan.needs import needs_app, needs_of, users_of
from probant_core._steps.base import PlacedStep
from probant_core._steps.shell import Cmd

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::")


def base_address(head: RunConfig) -> Address | None:
    """The base's URL, or None if it is a git ref. Raises `UsageError` if there can be no fair comparison."""
    options, given = head.options, (head.options.against or "").strip()
    if not given:
        raise UsageError("--against names nothing. Give it a git ref, such as origin/main, or a URL.")
    if options.verifies:
        raise UsageError("Agent checks are not run on the base. Drop --against, or --promote them to claims first.")
    if "://" not in given:
        _check_ref(head, given)
        return None
    address = Address.parse(given)
    head.redactor.add_url(given)
    if head.address and _place(head.address) == _place(address):
        raise UsageError(f"--against names {address.base}, the very app under test. Give the base's URL, or a git ref.")
    encrypted = head.address is not None and head.address.origin.startswith("https:")
    if head.headers and encrypted and address.origin.startswith("http:") and not is_loopback(address.host):
        raise UsageError(f"The run's headers would go to {address.origin} unencrypted. Give --against an https URL.")
    return address


def _check_ref(head: RunConfig, ref: str) -> None:
    if not head.plan.claims:
        raise UsageError(f"Only claims are run on a checkout of {ref}, and there are none. Give --against a URL.")
    if head.address and not head.start:
        why = f"the plan's `start:` is not for {head.address.base}" if head.plan.start else "the plan has no `start:`"
        remedy = "Drop --url and PROBANT_BASE_URL" if head.plan.start else "Add `start:`"
        raise UsageError(
            f"The app cannot be started at {ref}, since {why}. {remedy}, or give --against the base's URL."
        )


def _place(address: Address) -> tuple[str, int, str]:
    host = "localhost" if address.host in _THIS_MACHINE else address.host
    port = 0 if address.port in (80, 443) and not is_localhost(host) else address.port
    return host, port, address.path.rstrip("/")


def is_heads(url: str, head: Address | None, base: Address) -> bool:
    """Whether a URL leads to the head's app and not to the base's. The two may share an origin."""

    def depth(address: Address) -> int:
        folder = address.path.rstrip("/")
        inside = address.owns(url) and f"{Address.parse(url).path}/".startswith(f"{folder}/")
        return len(folder) if inside else -1

    return head is not None and depth(head) > depth(base)


def why_not_on_base(claim: Claim, head: RunConfig, url: Address | None) -> str | None:
    """Why running the claim on the base would say nothing about the base."""
    steps = list(_all_steps(head.plan, claim))
    has_cmd = any(isinstance(placed.step, Cmd) for placed in steps)
    if url is None:
        unstarted = head.start is None and needs_app(steps) and not has_cmd
        return "It checks an app that the plan does not start." if unstarted else None
    if has_cmd:
        return "It rests on a `cmd` step, which would run in this checkout and not on the base."
    if head.address and head.address.host != url.host and _rests_on_saved_state(head.plan, claim):
        return "It rests on a saved sign-in, which is for the head's host."
    port = head.environment["PROBANT_PORT"]
    paths = ((getattr(placed.step, "path", None) or "").replace("${PROBANT_PORT}", port) for placed in steps)
    return "It names the head's own address." if any(is_heads(path, head.address, url) for path in paths) else None


def _rests_on_saved_state(plan: Plan, claim: Claim) -> bool:
    return (plan.state is not None and not claim.fresh) or any(plan.user_states.get(u) for u in users_of(plan, claim))


def _all_steps(plan: Plan, claim: Claim) -> Iterator[PlacedStep]:
    needs = needs_of(plan, [claim])
    for group in (plan.setup * needs.setup, *(plan.users[user] for user in needs.users), plan.before_each, claim.steps):
        yield from group


def at_url(head: RunConfig, claims: tuple[Claim, ...], address: Address, *, suite: bool) -> RunConfig:
    """The inputs for a base that someone else runs."""
    base = _narrowed(head, claims, suite=suite)
    environment = _pointing_at(address, head.environment)
    return replace(base, plan=replace(base.plan, log=None), address=address, start=None, environment=environment)


def in_checkout(head: RunConfig, claims: tuple[Claim, ...], repository: Path, checkout: Path) -> RunConfig:
    """The inputs for a base that the plan starts. `${PROBANT_PORT}` is a new port, as the last may still be closing."""
    old, new = head.environment["PROBANT_PORT"], str(free_port())
    address = head.address and Address.parse(head.address.url.replace(f":{old}", f":{new}"))
    root = checkout / head.plan.root.resolve().relative_to(repository)
    environment = _pointing_at(address, without_git_pointers(head.environment))
    environment |= {
        name: _moved(environment[name], repository, checkout) for name in _SEARCH_PATHS if name in environment
    }
    environment |= {"PROBANT_PORT": new, "PROBANT_HEAD_DIR": str(head.plan.root), "PWD": str(root)}
    base = _narrowed(head, claims, suite=False)
    return replace(
        base,
        plan=replace(base.plan, root=root, reuse_server=False),
        address=address,
        headers={name: value.replace(f":{old}", f":{new}") for name, value in head.headers.items()},
        environment=environment,
    )


def _narrowed(head: RunConfig, claims: tuple[Claim, ...], *, suite: bool) -> RunConfig:
    agents = {check.id.lower() for check in head.plan.checks}
    options = replace(
        head.options,
        only=tuple(name for name in head.options.only if suite and name.lower() not in agents),
        suite=head.options.suite_alone,
        install_browsers=False,
        keep_evidence=False,
        trace=False,
        save_baseline=False,
        preview_commit=None,
        wait=0,
    )
    plan = replace(head.plan, checks=(), suite=head.plan.suite if suite else None)
    return replace(head, options=options, plan=plan, selected=claims, needs=needs_of(plan, claims))


def _pointing_at(address: Address | None, environment: Mapping[str, str]) -> dict[str, str]:
    names = [name for name in ("PROBANT_BASE_URL", "PROVEPR_BASE_URL") if name in environment]
    return {**environment, **(dict.fromkeys(names, address.base) if address else {})}


def _moved(search_path: str, repository: Path, checkout: Path) -> str:
    """Folders of the head's that the base has too would have it run the head's code."""

    def move(entry: str) -> str:
        if not (Path(entry).is_absolute() and (path := Path(os.path.realpath(entry))).is_relative_to(repository)):
            return entry
        twin = checkout / path.relative_to(repository)
        return str(twin) if twin.exists() else entry

    return os.pathsep.join(map(move, search_path.split(os.pathsep)))
