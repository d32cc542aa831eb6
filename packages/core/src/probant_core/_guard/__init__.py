"""The guard: what a change did to a plan, judged by meaning and not by text."""

from probant_core._guard.check import check_plan, validate_plan
from probant_core._guard.meaning import same_meaning
from probant_core._guard.review import Review

__all__ = ["Review", "check_plan", "same_meaning", "validate_plan"]
