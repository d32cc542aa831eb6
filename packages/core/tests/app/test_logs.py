import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._app import AppLog, tracebacks
from probant_core._schema.base import CUT


def test_since_gives_plain_text_from_the_mark():
    log = AppLog()
    log.write(b"before\n")
    mark = log.mark()
    assert log.since(mark) == ""
    log.write(b"\x1b[1;31mred\x1b[0m \xff\r\n")
    assert log.since(mark) == "red \ufffd\n"
    log.write(b"x" * 1000 + b"end")
    assert log.since(mark, limit=6) == f"{CUT}xxend"


@pytest.mark.parametrize("megabytes", [1, 13, 40])
def test_the_file_keeps_the_start_and_the_end(tmp_path, megabytes):
    log = AppLog()
    log.open(tmp_path / "app.log")
    for chunk in [b"first", *[b"x" * 1_000_000] * megabytes, b"last"]:
        log.write(chunk)
    log.close()
    text = (tmp_path / "app.log").read_text(encoding="utf-8")
    assert (text[:5], text[-4:]) == ("first", "last")
    if megabytes == 40:
        assert f"x{CUT}\n[26,000,009 bytes left out]\n{CUT}x" in text
        assert len(text) < 16_000_000
    else:
        assert len(text) == megabytes * 1_000_000 + 9


TRACES = {
    "Python": 'Traceback (most recent call last):\n  File "app.py", line 4, in add\n    row[1]\nKeyError: 1',
    "Python, by a logger": 'ERROR:    Traceback (most recent call last):\n  File "app.py", line 4\nKeyError: 1',
    "Python, prefixed": 'web | Traceback (most recent call last):\nweb |   File "app.py", line 4\nweb | KeyError: 1',
    "Node": "TypeError: no\nsecond line\n    at add (a.js:4:9)\n    at b.js:1:2\n    at new Promise (<anonymous>)",
    "Ruby": "app.rb:4:in 'add': undefined method 'x' for nil (NoMethodError)\n\tfrom app.rb:9:in '<main>'",
    "Rails": "NoMethodError (undefined method `x'):\n\napp/controllers/notes_controller.rb:4:in `create'",
    "Go": "panic: no\n\ngoroutine 1 [running]:\nmain.(*App).add(0x1)\n\t/app/main.go:4 +0x1d\ncreated by main.main",
    "Java": "a.Error: no\n\tat a.B.c(B.java:4) ~[a.jar:1]\nCaused by: a.E\n\tat a.D.e(Native Method)\n\t... 3 more",
    ".NET": "System.Exception: no\n   at A.B(Int32 c) in /app/A.cs:line 4\n--- End of stack trace ---\n   at A.Main()",
}
CHATTER = 'GET /notes 200\n  listening at http://localhost:3000\n127.0.0.1 - - "GET /errors" 404\n'


@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_a_trace_is_picked_out_whole(trace):
    assert tracebacks(f"{CHATTER}{trace}\n{CHATTER}{trace}") == f"{trace}\n{trace}"


def test_chatter_holds_no_trace():
    assert tracebacks(CHATTER) == ""


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from("\n".join([CHATTER, *TRACES.values()]).splitlines())))
def test_lines_are_never_repeated_or_reordered(lines):
    remaining = iter(lines)
    assert all(line in remaining for line in tracebacks("\n".join(lines)).splitlines())
