"""Visual comparison: the exact screenshots of claims, comparing those, and the baseline that keeps them."""

from probant_core._visual.screenshots import ClaimScreenshots, Screenshot, comparable_pairs, step_digests

__all__ = ["ClaimScreenshots", "Screenshot", "comparable_pairs", "step_digests"]
