"""Marks for slow cases, and for tests that need a program."""

import os
import shutil

import pytest


def slow_except(quick, cases):
    """`cases` for `parametrize`, each marked `slow` unless it is in `quick`."""
    cases = list(cases)
    assert all(case in cases for case in quick), f"{quick} names a case that is not in {cases}"
    params = []
    for case in cases:
        values = case if isinstance(case, tuple) else (case,)
        params.append(pytest.param(*values, marks=() if case in quick else pytest.mark.slow))
    return params


def needs(*programs):
    """Skips the test where one of these programs is missing. In CI it runs all the same, and so fails."""
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing) and not os.environ.get("CI"), reason=f"it needs {', '.join(missing)}")
