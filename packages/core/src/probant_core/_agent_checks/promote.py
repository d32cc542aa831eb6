"""Turns an agent check that passed into a claim, which then runs with no model."""

import re
from collections.abc import Sequence
from typing import Any

from probant_core._claims.claim_run import ClaimRun
from probant_core._claims.run_context import RunContext
from probant_core._errors import UsageError
from probant_core._plan import Claim, add_claim, read_steps
from probant_core._schema.agent import AgentCheck
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._verdict.outcome import blocked
from probant_core.ports import StepData

_UNIQUE = "${PROBANT_UNIQUE}"
_ACTIONS = {"click", "fill", "select", "press"}
_WORDS = ("text", "name", "has_text", "value")


async def promote(check: AgentCheck, steps: Sequence[StepData], venue: RunContext) -> str | None:
    """Writes the claim once it has failed without its actions and passed with them. Otherwise, says why not."""
    plan = venue.plan
    typed = (str(step[key].get("value", "")) for step in steps for key in ("fill", "select") if key in step)
    if any(venue.redactor.text(text) != text for text in typed):
        return "it types a secret as it is, which would end up in the plan. Name it in the intent, as ${NAME}."
    whole = [{"goto": check.path}, *steps]
    marked = with_unique_text(whole)
    problem = None
    for candidate in [marked, whole] if marked != whole else [whole]:
        if (problem := await _objection(check, candidate, venue)) is None:
            try:
                add_claim(
                    plan.path or plan.root / ".probant/plan.yaml",
                    {"id": check.id, "says": check.name, "steps": candidate},
                )
            except UsageError as error:
                return str(error)
            return None
    return problem


def with_unique_text(steps: Sequence[StepData]) -> list[StepData]:
    """Text that is typed and later asserted is made unique, since the copy from the last run is still on the server."""
    result = list(steps)
    for index, step in enumerate(steps):
        typed = step.get("fill", {}).get("value", "")
        if not re.search(r"[^\W\d]{2}", typed) or "${" in typed:
            continue
        unique = typed.replace("@", f"{_UNIQUE}@", 1) if re.fullmatch(r"\S+@\S+", typed) else f"{typed} {_UNIQUE}"
        later = [_replaced(step, typed, unique) for step in result[index + 1 :]]
        if any(
            new != old and _key(new).startswith("expect_") for new, old in zip(later, result[index + 1 :], strict=True)
        ):
            result[index:] = [{"fill": {**result[index]["fill"], "value": unique}}, *later]
    return result


def _replaced(step: StepData, old: str, new: str) -> StepData:
    def within(value: Any) -> Any:
        if isinstance(value, str):
            return (
                value
                if _UNIQUE in value and new in value
                else re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", lambda _: new, value)
            )
        return {key: within(item) if key in (*_WORDS, "within") else item for key, item in value.items()}

    key = _key(step)
    return step if key in ("goto", "press", "expect_url") else {key: within(step[key])}


def _key(step: StepData) -> str:
    return next(iter(step))


async def _objection(check: AgentCheck, steps: Sequence[StepData], venue: RunContext) -> str | None:
    if not check.observe_only:
        idle = await _rehearse(check, [step for step in steps if _key(step) not in _ACTIONS], venue)
        if idle.status != "failed":
            return idle.reason or "its checks also pass without its actions, so the claim would show nothing."
    replay = await _rehearse(check, steps, venue)
    return None if replay.status == "passed" else f"it did not pass a replay: {replay.reason}"


async def _rehearse(check: AgentCheck, steps: Sequence[StepData], venue: RunContext) -> CheckResult:
    plan = venue.plan
    placed = read_steps(steps, check.source)
    claim = Claim(
        check.id, check.name, check.source, placed, False, plan.screen, plan.timeout, plan.allow, browser=plan.browser
    )
    script = await venue.groundwork.prepare(claim, venue)
    if isinstance(script, Blocker):
        return blocked(claim.id, claim.says, claim.source, script)
    take = ClaimRun(script, venue)
    try:
        await take.run()
        return await take.judge()
    finally:
        take.discard()
