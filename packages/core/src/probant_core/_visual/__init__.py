"""How claims look: their exact pictures, comparing those, and the baseline that keeps them."""

from probant_core._visual.screenshots import Album, ClaimScreenshots, Screenshot, pairs, trail_of

__all__ = ["Album", "ClaimScreenshots", "Screenshot", "pairs", "trail_of"]
