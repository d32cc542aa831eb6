import base64
import html
import json
import shlex
from typing import Literal
from urllib.parse import quote, quote_plus

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._redaction import Redactor
from probant_core._schema.base import CUT, Prose, Record, shorten, tail

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

SECRET = 'p@ss w/ö+rd&<"it\'s">\\😀%41'
ESCAPINGS = {
    "raw": str,
    "url": lambda text: quote(text, safe=""),
    "url in lower case": lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    "form": quote_plus,
    "part of a url": lambda text: quote(text, safe="/@&+'\\"),
    "json": lambda text: json.dumps(text)[1:-1],
    "json with slashes": lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    "html": html.escape,
    "html in decimal": lambda text: "".join(f"&#{ord(char)};" for char in text),
    "html in hex": lambda text: "".join(char if char.isalnum() else f"&#X{ord(char):04X};" for char in text),
    "repr": lambda text: repr(text)[1:-1],
    "ascii": lambda text: ascii(text)[1:-1],
    "bytes": lambda text: repr(text.encode())[2:-1],
    "yaml": lambda text: yaml.dump(text, default_style='"', width=10**6)[1:-2],
}
secrets = st.text("abcXYZ019 %&\\/+;#\"'<é😀=nu", min_size=4, max_size=24).filter(lambda text: text == text.strip())
escapings = st.sampled_from(list(ESCAPINGS)).map(ESCAPINGS.get)


def hiding(*values):
    redactor = Redactor()
    for value in values:
        redactor.add(value)
    return redactor


def b64(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize("outer", ESCAPINGS)
def test_every_escaping_inside_every_other_is_hidden(outer):
    redactor = hiding(SECRET)
    for inner in ESCAPINGS.values():
        assert redactor.text(f"[%20 {ESCAPINGS[outer](inner(SECRET))} &amp;]") == "[%20 *** &amp;]"


@seeded
@given(secrets, escapings, escapings)
def test_any_secret_is_hidden_under_two_escapings(secret, inner, outer):
    assert hiding(secret).text(f"[{outer(inner(secret))}]") == "[***]"


@seeded
@given(st.text())
def test_text_without_a_secret_is_unchanged(text):
    assert hiding("never in the text").text(text) == text


@seeded
@given(st.binary(max_size=40), secrets, st.binary(max_size=40))
def test_a_secret_is_hidden_among_any_bytes(before, secret, after):
    assert secret.encode() not in hiding(secret).data(before + secret.encode() + after)


FORMS = {
    "a browser leaves what looks escaped": ("50%41 off", "50%41%20off", "***"),
    "named entities": ("café©", "caf&eacute;&copy;", "***"),
    "single quotes in YAML": ("it's here", "'it''s here'", "'***'"),
    "a shell's quotes": ("it's here", shlex.quote("it's here"), "'***'"),
    "folded white space": ("one\n  two\tthree", "one two three", "***"),
    "wrapped and indented": ("one two three", "one\r\n    two three", "***"),
    "a newline that came with the value": ("hunter22\n", "(hunter22)", "(***)"),
    "split by a colour": ("hunter22", "hun\x1b[31mter22\x1b[0m", "***\x1b[0m"),
    "read as Latin-1": ("pässword", "pÃ¤ssword", "***"),
    "in another case": ("pä55 word", "PÄ55+WORD, P%C3%A455%20WORD", "***, ***"),
    "a word in another case is a word": ("password", "Password, ${PASSWORD}", "Password, ${PASSWORD}"),
    "with its accent joined": ("cafe\u0301 noir", "caf\u00e9 noir", "***"),
    "a prefix on each line": ("line one\nline two", "web | line one\nweb | line two", "web | ***\nweb | ***"),
    "without its middle": ("correct-horse-battery", "'correct...ttery' correct...", "'***...***' correct..."),
    "cut through two escapes": ("hunter22", "…6%23117%3Bnter22", "…***"),
    "a piece of a token": ("sk-9f2c4e7a1b8d3c6e5f0a", "(2C4E7A1B8D3C) (2c4e7a1b)", "(***) (2c4e7a1b)"),
    "a piece that is not random": ("/api/v1/users/since/2026-03-14", "/api/v1/users/since", "/api/v1/users/since"),
    "copies that overlap": ("abab", "xabababab.", "x***."),
    "a byte that is not UTF-8": ("key\udcff123", "key%FF123 key\udcff123", "*** ***"),
}


@pytest.mark.parametrize(("secret", "text", "redacted"), FORMS.values(), ids=FORMS)
def test_other_forms(secret, text, redacted):
    assert hiding(secret).text(text) == redacted


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_base64_at_any_alignment(user):
    redacted = hiding(SECRET).text(quote(b64(f"{user}:{SECRET}")))
    assert redacted.endswith("***")
    assert len(redacted) <= len(b64(f"{user}:")) + len("***")


def test_overlapping_secrets_leave_no_remainder():
    assert hiding("abcdef", "defghi", "cdef").text("-abcdefghi-") == "-***-"


@seeded
@given(st.lists(st.text("0123456789abcdef", min_size=4, max_size=40), min_size=10, max_size=30), st.integers(0, 7))
def test_many_secrets_are_all_hidden_wherever_they_lie(values, indent):
    assert hiding(*values).text(" " * indent + "|".join(values)) == " " * indent + "|".join(["***"] * len(values))


@pytest.mark.parametrize("escaping", ["raw", "url", "json", "html"])
def test_what_a_cut_leaves_of_a_secret_is_hidden(escaping):
    secret = 'Zq7w/Kp"2<é&xR9t'
    redactor, written = hiding(secret), ESCAPINGS[escaping](secret)
    for kept in range(4, len(written)):
        assert redactor.text(shorten(f"key: {written} and so on", kept + 6)) == f"key: ***{CUT}"
        assert redactor.text(tail(f"and so on {written} ends", kept + 6)) == f"{CUT}*** ends"


def test_only_pieces_that_touch_a_cut_are_hidden():
    redactor = hiding("correct-horse-battery")
    assert redactor.text(f"{CUT}ect-horse-b{CUT}") == f"{CUT}***{CUT}"
    for harmless in (f"cor{CUT}", f"correct, said he{CUT}", f"a horse{CUT}", "correct-horse"):
        assert redactor.text(harmless) == harmless


SHORT = {
    "http://app/x?pin=42&n=420": "http://app/x?pin=***&n=420",
    "GET /users/42/notes answered 500": "GET /users/***/notes answered 500",
    "went to http://app/42.": "went to http://app/***.",
    "/login?next=%2Fusers%2F42": "/login?next=%2Fusers%2F***",
    "42 items, 1/42, x=42, /42.png, http://42/": "42 items, 1/42, x=42, /42.png, http://42/",
}


@pytest.mark.parametrize(("text", "redacted"), SHORT.items())
def test_a_short_value_is_hidden_only_in_a_url(text, redacted):
    assert hiding("42", "", " ").text(text) == redacted


def test_a_url_gives_its_password_and_query_values():
    redactor = Redactor()
    redactor.add_url("https://me:s3c%21ret@app/?token=0123456789%2Fab&lang=en+GB&empty=#top")
    assert redactor.text("s3c!ret 0123456789/ab en GB") == "*** *** en GB"
    assert redactor.text("/x?a=en+GB&amp;lang=en%20GB&empty=") == "/x?a=en+GB&amp;lang=***&empty="


AUTHORIZATIONS = {
    "Bearer tok.en": ("Bearer tok.en", "Bearer ***"),
    "no-scheme": ("no-scheme", "***"),
    f"basic {b64('ann:pass:wörd')}": (f"ann pass:wörd {b64('ann:pass:wörd')}", "ann *** ***"),
    f"Basic {b64('sk_key:')}": ("sk_key", "***"),
    "Basic not-base64!": ("not-base64!", "***"),
    "Bearer undefined": ("x is undefined", "x is undefined"),
    "Bearer ": ("Bearer", "Bearer"),
}


@pytest.mark.parametrize("header", AUTHORIZATIONS)
def test_authorization(header):
    redactor = Redactor()
    redactor.add_authorization(header)
    text, redacted = AUTHORIZATIONS[header]
    assert redactor.text(text) == redacted


def test_only_long_cookies_are_secrets():
    redactor = Redactor()
    redactor.add_cookie("eleven-char")
    redactor.add_cookie("s%3Atwelve-chars")
    assert redactor.text("eleven-char s:twelve-chars") == "eleven-char ***"


class Inner(Record):
    path: str
    said: Prose | None = None


class Outer(Record):
    id: str
    state: Literal["passed"] | Prose
    name: Prose
    lines: tuple[Prose, ...]
    pair: tuple[str, Prose]
    headers: dict[str, Prose]
    inner: tuple[Inner | None, ...]


def test_a_record_changes_only_in_its_prose():
    def outer(prose):
        inner = (Inner(path="passed", said=prose), Inner(path="passed"), None)
        fields = {"lines": (prose, prose), "pair": ("passed", prose), "headers": {"passed": prose}, "inner": inner}
        return Outer(id="passed", state="passed", name=prose, **fields)

    assert hiding("passed").record(outer("it passed")) == outer("it ***")


def test_a_record_with_lone_surrogates_serialises():
    cleaned = Redactor().record(Inner(path="a\udcff", said="b\ud83d"))
    assert json.loads(cleaned.model_dump_json()) == {"path": "a\ufffd", "said": "b\ufffd"}


@pytest.mark.parametrize("size", [1000, 65_536, 70_001])
def test_a_stream_hides_secrets_across_chunks_and_keeps_other_bytes(size):
    line = b"\xff\xfe %b\n"
    data = (line % quote(SECRET).encode()) * 4000
    chunks = (data[at : at + size] for at in range(0, len(data), size))
    assert b"".join(hiding(SECRET).stream(chunks)) == (line % b"***") * 4000


@pytest.mark.parametrize(
    "unit", ["\\", "%25", "&amp;", "&", "a", " ", "/", "?", "\x1b]", "\x1b[1", f"aaaaa{CUT}", "://"]
)
@pytest.mark.slow
def test_repetitive_text_does_not_hang(unit):
    redactor = hiding("a" * 8 + "b", "a a a b", "7", "needle")
    assert redactor.text(unit * 30_000 + "\n-needle").endswith("***")
