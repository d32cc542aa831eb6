"""How far the machine is overloaded."""

import os

import psutil

_USUAL = 3
"""Runnable threads for each core, with a browser at work beside a build."""
_MOST = 8.0


def load_factor() -> float:
    """How many times longer than usual anything may take just now: 1 unless the machine is overloaded."""
    try:
        waiting = psutil.getloadavg()[0] / (os.cpu_count() or 1)
    except OSError:
        return 1.0
    return min(max(waiting / _USUAL, 1.0), _MOST)
