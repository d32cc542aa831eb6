"""What is left of a step or a claim once the way that it was written is set aside."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from probant_core._plan.model import Claim
from probant_core._schema.browser import BrowserSettings
from probant_core._steps.base import Step
from probant_core._steps.network import Mock
from probant_core._steps.retry import RetryableCheck

_NULL_IS_A_VALUE = ("json_", "expect_json")
_ONLY_DESCRIBES = ("id", "says", "source", "places", "mask", "tags")


def same_meaning(a: Claim, b: Claim) -> bool:
    """Whether two claims do and check the same, whatever they are called and wherever they stand."""
    return _claim_meaning(a) == _claim_meaning(b)


def gist(step: Step) -> str:
    """Equal for two steps that do the same, given equal time. It is JSON, in which `true` is not 1."""
    values = step.model_dump(mode="json", exclude={"timeout", "retry"})
    for name in values.keys() & {"headers", "expect_headers"}:
        values[name] = header_meaning(values[name])
    for name in _NULL_IS_A_VALUE:
        if name not in step.model_fields_set:
            values.pop(name, None)
    if isinstance(step, Mock):
        del values["optional"]  # It is an opt-out, which may go but not come.
        if step.body is not None or "json_" in values:
            values["status"] = step.status or 200
    return json.dumps([step.key, values], sort_keys=True)


def is_optional(step: Step) -> bool:
    """Whether it is a mock that need not match."""
    return isinstance(step, Mock) and step.optional


def retry_of(step: Step) -> float:
    """For how many seconds it is repeated. Like an opt-out, that may shrink but not grow."""
    return (step.retry or 0) if isinstance(step, RetryableCheck) else 0


def browser_meaning(settings: BrowserSettings) -> dict[str, object]:
    """With the defaults written out, and the permissions in order."""
    return dict(settings) | {
        "color_scheme": settings.color_scheme or "light",
        "permissions": sorted(set(settings.permissions or ())),
        "ignore_https_errors": bool(settings.ignore_https_errors),
    }


def seconds_for(step: Step, default: float) -> float:
    """How long a step may take, in a claim or plan with this time-out."""
    return step.timeout or max(step.own_timeout or 0, default)


def header_meaning(headers: Mapping[str, str]) -> dict[str, str]:
    """Case does not count in a header's name, but it does in a variable's."""
    return {name if "${" in name else name.lower(): value for name, value in headers.items()}


def _claim_meaning(claim: Claim) -> dict[str, Any]:
    values = {field.name: getattr(claim, field.name) for field in fields(claim) if field.name not in _ONLY_DESCRIBES}
    steps = [(gist(each.step), each.step.timeout, is_optional(each.step), retry_of(each.step)) for each in claim.steps]
    return values | {"steps": steps, "allow": set(claim.allow), "browser": browser_meaning(claim.browser)}
