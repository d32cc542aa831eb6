from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._app.address import Address, is_loopback
from probant_core._errors import UsageError

ORIGINS = {
    "HTTP://LocalHost:80/App": "http://localhost",
    " https://app.test:443?x=1 ": "https://app.test",
    "https://app.test:80": "https://app.test:80",
    "http://[0:0:0:0:0:0:0:1]:3000/": "http://[::1]:3000",
    "http://127.1:3000": "http://127.0.0.1:3000",
    "http://user:pass@bücher.test": "http://xn--bcher-kva.test",
}


@pytest.mark.parametrize(("url", "origin"), ORIGINS.items())
def test_the_origin_is_written_as_a_browser_would(url, origin):
    assert Address.parse(url).origin == origin


@pytest.mark.parametrize(
    "url", ["", "ftp://a.test", "http://", "http://a:0", "http://a:99999", "http://a b", "http://["]
)
def test_what_is_no_url(url):
    with pytest.raises(UsageError, match="Write it"):
        Address.parse(url)


def test_a_refusal_shows_the_remedy_and_no_secret():
    with pytest.raises(UsageError) as raised:
        Address.parse("user:hidden@localhost:8000?key=hidden")
    assert str(raised.value) == (
        'The URL "localhost:8000" does not start with http:// or https://. Write it as http://localhost:8000'
    )


@pytest.mark.parametrize(
    ("base", "path", "joined"),
    [
        ("http://a.test", "", "http://a.test/"),
        ("http://a.test/app", "", "http://a.test/app"),
        ("http://a.test/app", "/", "http://a.test/app/"),
        ("http://a.test/app/?key=1", "/notes?page=2", "http://a.test/app/notes?page=2"),
        ("http://u:p@a.test/app", "notes", "http://a.test/app/notes"),
        ("http://a.test/index.html", "#/notes", "http://a.test/index.html#/notes"),
        ("http://a.test", "//b.test/x", "http://a.test//b.test/x"),
        ("http://a.test/app", "HTTPS://b.test/x", "HTTPS://b.test/x"),
    ],
)
def test_a_path_is_appended(base, path, joined):
    assert Address.parse(base).join(path) == joined


@pytest.mark.parametrize(
    ("url", "first_visit"),
    [
        ("http://a.test/x", "http://a.test/x?key=a%20b&lang=en"),
        ("http://a.test/x?lang=de#top?no", "http://a.test/x?lang=de&key=a%20b#top?no"),
        ("http://b.test/x", "http://b.test/x"),
    ],
)
def test_the_query_is_added_on_its_own_origin(url, first_visit):
    assert Address.parse("http://a.test/?key=a%20b&lang=en").with_query(url) == first_visit


def test_which_urls_it_owns():
    address = Address.parse("http://a.test/app")
    assert address.owns("http://A.test:80/other")
    others = ["https://a.test", "http://a.test:81", "http://a.test.b.test", "http://a.test@b.test", "about:blank"]
    assert not any(map(address.owns, [*others, "http://b.test\\@a.test/"]))


def test_a_password_becomes_a_header():
    address = Address.parse("http://me:p%40ss@a.test")
    assert address.auth_headers == {"Authorization": "Basic bWU6cEBzcw=="}
    assert "ss@" not in repr(address)
    assert Address.parse("http://a.test").auth_headers == {}


def test_which_hosts_are_this_machine():
    assert all(map(is_loopback, ["localhost", "app.localhost", "127.8.0.1", "::1", "0.0.0.0", "::ffff:127.0.0.1"]))
    assert not any(map(is_loopback, ["notlocalhost", "localhost.test", "127.0.0.1.test", "192.0.2.1"]))


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab.:/@[]?#%1é ", max_size=12), st.text(max_size=12))
def test_a_path_never_leaves_the_origin(rest, path):
    with suppress(UsageError):
        address = Address.parse(f"http://{rest}")
        assert address.owns(address.join(f"/{path}"))
