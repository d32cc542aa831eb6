"""Turns `--tag`, `--failed` and `--new` into the ids that they stand for."""

from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from probant_core import _git
from probant_core._config.run_config import check_only, own_runs
from probant_core._errors import PlanError, ProbantError, UsageError
from probant_core._evidence import list_runs, read_manifest
from probant_core._guard import same_meaning
from probant_core._plan import Plan, plan_at, plan_or_defaults
from probant_core._schema.options import RunOptions


async def with_picks(options: RunOptions) -> RunOptions:
    """The options, with `only` holding the checks that meet every filter given. That may be none."""
    if not options.picks:
        return options
    plan = plan_or_defaults(options.cwd, options.plan)
    filters = [_tagged(plan, options.tags)] if options.tags else []
    filters += [_not_passed(plan, options)] if options.failed else []
    filters += [await _new_since(plan, options.new)] if options.new is not None else []
    if options.only:
        check_only(options.only, [*filters[0], *(c.id for c in plan.claims), *(c.id for c in plan.checks)])
        filters.append([check_id for check_id in filters[0] if check_id.lower() in map(str.lower, options.only)])
    return replace(options, only=tuple(sorted(set(filters[0]).intersection(*filters))))


def _tagged(plan: Plan, tags: tuple[str, ...]) -> list[str]:
    known = sorted({tag for claim in plan.claims for tag in claim.tags})
    for tag in tags:
        if tag not in known:
            guess = get_close_matches(tag, known, 1)
            remedy = f"Did you mean {guess[0]}?" if guess else f"The plan's tags are: {', '.join(known) or 'none'}."
            raise UsageError(f"No claim has the tag {tag}. {remedy}")
    return [claim.id for claim in plan.claims if set(claim.tags) & set(tags)]


def _not_passed(plan: Plan, options: RunOptions) -> list[str]:
    """By each check's latest verdict, so that a run of one claim does not hide the other failures."""
    runs = options.cwd / options.out if options.out else own_runs(plan.root)
    latest: dict[str, str] = {}
    for folder in list_runs(runs)[:50]:
        with suppress(ProbantError):
            for check in read_manifest(folder).checks:
                if check.selected and not check.id.startswith("_"):
                    latest.setdefault(check.id, check.status)
    if not latest:
        raise UsageError(f"--failed needs an earlier run, and {runs} holds none. Run without it first.")
    return [check_id for check_id, status in latest.items() if status in ("failed", "blocked")]


async def _new_since(plan: Plan, ref: str) -> list[str]:
    try:
        old = await plan_at(await _git.merge_base(plan.root, ref), plan)
    except PlanError:
        old = None
    before = {claim.id.lower(): claim for claim in (old.claims if old else ())}
    return [c.id for c in plan.claims if c.id.lower() not in before or not same_meaning(c, before[c.id.lower()])]
