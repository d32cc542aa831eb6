"""The guard: compares a plan with its base, by meaning and not by text, and finds edits that may weaken it."""

from probant_core._guard.check import check_plan, validate_plan
from probant_core._guard.meaning import same_meaning
from probant_core._guard.result import GuardResult

__all__ = ["GuardResult", "check_plan", "same_meaning", "validate_plan"]
