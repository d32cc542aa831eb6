"""How many seeds a fuzzer or a sweep tries. This is all that PROBANT_THOROUGH=1 changes."""

import os


def seeds(usual, *, thorough):
    """The seeds to try, counted from 0."""
    return range(thorough if os.environ.get("PROBANT_THOROUGH") == "1" else usual)
