"""How much a test tries. With PROBANT_THOROUGH=1, sweeps, fuzzing and matrices run at full length."""

import os

THOROUGH = os.environ.get("PROBANT_THOROUGH") == "1"


def share(items, among, who):
    """The part of `items` that is dealt to one of `among`, or in a thorough run all of them."""
    return list(items) if THOROUGH else list(items)[among.index(who) :: len(among)]
