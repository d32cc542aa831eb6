"""Matching URLs and globs."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._verdict.urls import glob_matches, holds, url_mismatch

HOME = "http://app.test"


@pytest.mark.parametrize(
    ("wanted", "path", "fits"),
    [
        ("/admin", "/admin/users?a=1", True),
        ("/admin", "/login?next=/admin", False),
        ("/admin", "/login?next=%2Fadmin", False),
        ("/admin", "/#/admin", True),
        ("/admin", "/#/login?next=/admin", False),
        ("/admin/", "/admin/login/?next=/admin/", False),
        ("/admin", "/admin/sign_in?to=%2Fadmin", False),
        ("/admin/login", "/admin/login/?next=/admin/login", True),
        ("/orders", "/orders/5?back=/orders", True),
        ("/*/admin", "/login?next=/admin", False),
        ("next=/admin", "/login?next=%2Fadmin", True),
        ("/orders/1", "/orders/12", False),
        ("/orders/*/paid", "/orders/12/paid", True),
        ("/find?q=red wine", "/find?q=red+wine", True),
        ("/café", "/caf%C3%A9", True),
        ("/app", "/", False),
        ("/", "/?welcome#top", True),
        ("/", "/login", False),
    ],
)
def test_expect_url(wanted, path, fits):
    assert (url_mismatch(wanted, HOME + path, HOME + "/") is None) is fits


def test_a_path_in_the_query_names_the_rule():
    assert url_mismatch("/admin", f"{HOME}/login?next=/admin", HOME).hint.startswith("Rule 6")


@pytest.mark.parametrize(
    ("pattern", "url", "fits"),
    [
        ("/api/*", "/api/a?b=/c", True),
        ("/api/*", "/api/a/b", False),
        ("/api/**", "/api/a/b", True),
        ("/api/*/items", "/api/a?from=/items", False),
        ("/api?page=*", "/api?page=2#top", True),
        ("/api", "/api?page=2", False),
    ],
)
def test_globs(pattern, url, fits):
    assert glob_matches(pattern, url) is fits


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab/", max_size=12), st.text("ab/*", max_size=6))
def test_wildcards_agree_with_the_standard_library(text, wanted):
    assert holds(text, wanted) is fnmatchcase(text, f"*{wanted}*")


@pytest.mark.parametrize("wanted", ["a*a*a*a*a*b", "/a*a*a*a*a*b", "/a*?a*a*a*b"])
def test_many_wildcards_end_on_a_long_address(wanted):
    assert url_mismatch(wanted, f"{HOME}/{'a' * 100_000}?{'a' * 100_000}", HOME) is not None
