"""The planted bugs. Each is off until DEMO_BUGS names it."""

import sys
from enum import StrEnum


class Bug(StrEnum):
    DELETE_CRASH = "delete-crash"
    LOST_SAVE = "lost-save"
    WRONG_TOTAL = "wrong-total"
    NEGATIVE_AMOUNT = "negative-amount"
    LATE_ERROR = "late-error"


def parse_bugs(text: str) -> frozenset[Bug]:
    """Read a comma-separated list of names, or `all`."""
    names = {name.strip() for name in text.split(",")} - {""}
    if unknown := names - {*Bug, "all"}:
        raise ValueError(f"there is no bug called {', '.join(sorted(unknown))}. Choose from {', '.join(Bug)}, or all.")
    return frozenset(Bug if "all" in names else map(Bug, names))


if __name__ == "__main__":  # Checks a list of names without starting the app.
    try:
        parse_bugs(",".join(sys.argv[1:]))
    except ValueError as error:
        sys.exit(f"error: {error}")
