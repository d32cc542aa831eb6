"""How claims look: their exact pictures, comparing those, and the baseline that keeps them."""

from probant_core._visual.reel import Album, Reel, Still, pairs, trail_of

__all__ = ["Album", "Reel", "Still", "pairs", "trail_of"]
