import asyncio
import gzip
import tracemalloc
import zlib
from pathlib import Path

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._app import Address, free_port, http
from probant_core._app.config import AppConfig
from probant_core._app.cookies import CookieJar
from probant_core._app.http import BODY_LIMIT
from probant_core._app.reply import NoAnswer, Reply
from probant_core._schema.sign_in import is_expired
from support.wire import redirect, response, serve


async def send(url, method="GET", *, target=None, gate=None, cookies=None, timeout=30, **options):
    address = Address.parse(target) if target else None
    app = AppConfig(root=Path(), address=address, environment={}, headers=gate or {})
    return await http.send(app, method, url, cookies=cookies or CookieJar(), timeout=timeout, **options)


async def test_no_header_reaches_another_origin():
    async with serve({"/end": response()}) as app, serve({"*": redirect(f"{app.url}/end")}) as other:
        app.routes.update({"/": redirect("/out"), "/out": redirect(other.url)})
        target = app.url.replace("//", "//me:pass@")
        reply = await send(app.url, target=target, gate={"X-Gate": "abcd"}, headers={"X-Own": "é"})
        await send(other.url, target=target, gate={"X-Gate": "abcd"}, follow=())
    assert (reply.url, [hop.status for hop in reply.hops]) == (f"{app.url}/end", [302] * 3)
    assert [asked.headers["x-gate"] for asked in app.asked] == ["abcd"] * 3
    assert [asked.headers["authorization"] for asked in app.asked] == ["Basic bWU6cGFzcw=="] * 3
    assert [asked.headers.get("x-own") for asked in app.asked] == ["é", "é", None]
    assert [{"x-gate", "x-own", "authorization"} & set(asked.headers) for asked in other.asked] == [set(), set()]


@pytest.mark.parametrize(
    ("method", "status", "then"),
    [("POST", 301, "GET"), ("POST", 302, "GET"), ("PUT", 302, "PUT"), ("PUT", 303, "GET"), ("POST", 307, "POST")],
)
async def test_a_redirect_rewrites_the_request_as_a_browser_does(method, status, then):
    async with serve({"/": redirect("/next", status), "/next": response()}) as app:
        await send(app.url, method, content=b"{}", headers={"Content-Type": "application/json", "Content-Length": "1"})
    last = app.asked[-1]
    kept = (b"", None) if then == "GET" else (b"{}", "application/json")
    assert (last.method, last.body, last.headers.get("content-type")) == (then, *kept)


async def test_only_the_named_redirects_are_followed():
    async with serve({"/": redirect("/a", 308), "/a": redirect("/b", 302)}) as app:
        assert (await send(app.url, follow={308})).status == 302


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "app.localhost"])
async def test_cookies_pass_through_the_jar(host):
    jar = CookieJar()
    jar.store(httpx.URL(f"http://{host}/"), ["old=1", "kept=2"])
    jar.store(httpx.URL("http://other.test/"), ["foreign=3"])
    changes = ["Set-Cookie: new=4; Secure; HttpOnly", "Set-Cookie: old=; Expires=Thu, 01-Jan-1970 00:00:00 GMT"]
    async with serve({"/": redirect("/next", headers=changes)}) as app:
        await send(f"http://{host}:{app.port}", cookies=jar, headers={"cookie": "given=5"})
    assert [asked.headers["cookie"] for asked in app.asked] == ["given=5; old=1; kept=2", "given=5; kept=2; new=4"]
    assert app.asked[0].headers["host"] == f"{host}:{app.port}"
    assert {cookie["name"]: cookie["value"] for cookie in jar.cookies} == {"kept": "2", "foreign": "3", "new": "4"}
    assert [(cookie["name"], is_expired(cookie)) for cookie in jar.received[3:]] == [("new", False), ("old", True)]


@pytest.mark.parametrize(
    ("attributes", "url", "sent"),
    [
        ("", "https://www.a.test/dir", True),
        ("", "https://www.a.test/directory", False),
        ("", "https://sub.www.a.test/dir/x", False),
        ("Domain=a.test; Path=/", "https://api.a.test/", True),
        ("Domain=b.test; Path=/", "https://b.test/", False),
        ("Domain=test; Path=/", "https://b.test/", False),
        ("Secure", "http://www.a.test/dir/x", False),
        ("Max-Age=0; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "https://www.a.test/dir/x", False),
        ("Expires=soon", "https://www.a.test/dir/x", True),
    ],
)
def test_where_a_cookie_is_sent(attributes, url, sent):
    jar = CookieJar()
    jar.store(httpx.URL("https://www.a.test/dir/page"), [f"id=a=b; {attributes}"])
    assert jar.values_for(httpx.URL(url)) == [("id", "a=b")] * sent


async def test_only_other_machines_are_asked_through_the_proxy(monkeypatch):
    async with serve({"*": response(503)}) as proxy, serve({"/": response()}) as app:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        for host in ("127.0.0.1", "localhost", "app.localhost", "0.0.0.0"):
            assert (await send(f"http://{host}:{app.port}")).status == 200
        assert (await send("http://app.invalid/x")).status == 503
    assert [asked.path for asked in proxy.asked] == ["http://app.invalid/x"]


async def test_a_server_that_drops_idle_connections_gets_each_request_once():
    async with serve({"/": response()}) as app:
        for _ in range(20):
            assert (await send(app.url, "POST")).status == 200
    assert len(app.asked) == 20


@pytest.mark.parametrize(
    ("encoding", "packed"),
    [("gzip", gzip.compress(b"hi")), ("deflate", zlib.compress(b"hi")), ("deflate", zlib.compress(b"hi", wbits=-15))],
    ids=["gzip", "zlib", "bare deflate"],
)
async def test_a_body_is_decompressed(encoding, packed):
    async with serve({"/": response(200, packed, [f"Content-Encoding: {encoding}"])}) as app:
        reply = await send(app.url)
    assert (reply.body, reply.cut) == (b"hi", False)


async def test_a_bomb_is_never_inflated_whole():
    packer = zlib.compressobj()
    bomb = b"".join(packer.compress(bytes(1_000_000)) for _ in range(80)) + packer.flush()
    async with serve({"/": response(200, bomb, ["Content-Encoding: deflate"])}) as app:
        tracemalloc.start()
        reply = await send(app.url)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (len(reply.body), reply.cut) == (BODY_LIMIT, True)
    assert peak < 5 * BODY_LIMIT


@pytest.mark.parametrize(("chunk", "pause", "limits"), [(65536, 0, {}), (1, 0.01, {"body_timeout": 0.2})])
async def test_an_endless_body_is_cut(chunk, pause, limits):
    async def endless(_):
        yield b"HTTP/1.1 200 OK\r\n\r\nstart"
        while True:
            yield bytes(chunk)
            await asyncio.sleep(pause)

    async with serve({"/": endless}) as app:
        reply = await send(app.url, **limits)
    assert reply.cut
    assert reply.body.startswith(b"start")


async def silent(_):
    await asyncio.sleep(60)
    yield b""


TROUBLE = {
    "closed before the reply": (b"", {}),
    "the reply was complete": (response(200, b"whole")[:-2], {}),
    "not valid HTTP": (b"hello\r\n\r\n", {}),
    "after 20 hops": (redirect("/"), {}),
    "redirected to something that is not": (redirect("myapp://open"), {}),
    "not compressed": (response(200, b"\x1fplain", ["Content-Encoding: gzip"]), {}),
    "no reply came within 0.1 s": (silent, {"timeout": 0.1}),
    "headers is not valid$": (response(), {"headers": {"X-Key": "two\nlines"}}),
}


@pytest.mark.parametrize("words", TROUBLE)
async def test_trouble_is_put_in_plain_words(words):
    route, options = TROUBLE[words]
    async with serve({"/": route}) as app:
        with pytest.raises(NoAnswer, match=words):
            await send(app.url, **options)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
async def test_a_closed_port(host):
    with pytest.raises(NoAnswer, match="refused"):
        await send(f"http://{host}:{free_port()}")


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("text/plain; charset=ISO-8859-1", "Zürich".encode("latin-1")),
        ("text/html", b'<meta charset="windows-1252">Z\xfcrich'),
        ("text/html; charset=utf-8", '<meta charset="latin1">Zürich'.encode()),
        ("application/json", '"<meta charset=latin1>Zürich'.encode()),
        ("text/plain; charset=utf-8", "Zürich".encode("utf-16")),
        ("text/plain; charset=hex", "Zürich".encode()),
        ("text/plain; charset=nonsense", "Zürich".encode()),
        ("text/plain", b"\xff" + "Zürich".encode()),
        ("application/xml", b'<?xml version="1.0" encoding="latin1"?>Z\xfcrich'),
    ],
)
def test_how_a_body_is_decoded(kind, body):
    assert Reply(200, "OK", "", httpx.Headers({"content-type": kind}), body).text.endswith("Zürich")


def test_a_bom_is_not_part_of_the_text():
    assert Reply(200, "OK", "", httpx.Headers({"content-type": "application/json"}), b"\xef\xbb\xbf{}").text == "{}"


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(["utf-16", "utf-32", "utf-7", "idna", "undefined", "rot13", "sjis", "zlib"]), st.binary())
def test_any_body_gives_text_that_can_be_stored(charset, body):
    text = Reply(200, "OK", "", httpx.Headers({"content-type": f"text/html; charset={charset}"}), body).text
    assert text.encode().decode() == text
