import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._render.escape import clip, manifest_json, plain
from probant_core._render.junit import junit_report
from probant_core._render.markdown import markdown_report
from probant_core._render.short import short_report
from probant_core._schema.manifest import Manifest
from support import manifests

PIECES = [*':#[] \n\r\t\x00\x1b\x7f\x85\x9b\xa0\u2028\u202e\uffff\\"é日', "::", "##[", "error", "\x1b[31m", "vso"]
awkward = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
seeded = settings(derandomize=True, database=None, deadline=None)

CASES = {
    "colours go": ("\x1b[1;31mred\x1b[0m", "red"),
    "a terminal link leaves its text": ("\x1b]8;;http://127.0.0.1/\x07here\x1b]8;;\x07", "here"),
    "other control codes are spelt out": ("a\x00b\x08\x1b\x9b", r"a\x00b\x08\x1b\x9b"),
    "so is a bidi override": ("a\u202eb", r"a\u202eb"),
    "a carriage return cannot overwrite": ("failed\rpassed\r\n", "failed\npassed\n"),
    "a lone surrogate is replaced": ("a\udc80", "a\ufffd"),
    "an indented command is broken": ("ok\n  ::error::x", "ok\n  : :error::x"),
    "so is one that a colour split": (":\x1b[0m:error::x", ": :error::x"),
    "the old form is broken anywhere": ("see ##[error]x", "see # #[error]x"),
    "code is left alone": ("std::vector a::before\t## [x] Zürich 👩‍💻", "std::vector a::before\t## [x] Zürich 👩‍💻"),
}


def assert_printable(text):
    text.encode()
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u202e\uffff]", text)
    assert not re.search(r"##\w*\[", text)
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


@pytest.mark.parametrize(("text", "shown"), CASES.values(), ids=CASES)
def test_plain_text(text, shown):
    assert plain(text) == shown


@seeded
@given(awkward)
def test_plain_text_is_printable_and_stays_as_it_is(text):
    assert_printable(plain(text))
    assert plain(plain(text)) == plain(text)


def test_clipping_counts_bytes_and_keeps_characters_whole():
    assert clip("日本語のノート", 11) == "日本…"
    assert clip("two\n   lines", 11) == "two lines"


@settings(seeded, max_examples=40)
@given(awkward)
def test_every_text_report_is_printable(text):
    run = manifests.saying(text + "\udc80")
    for report in (short_report(run, text), markdown_report(run), junit_report(run), manifest_json(run)):
        assert_printable(report)


@settings(seeded, max_examples=40)
@given(awkward)
def test_json_parses_back_to_the_same_manifest(text):
    run = manifests.saying(text)
    assert Manifest.model_validate_json(manifest_json(run)) == run


def test_json_with_a_lone_surrogate_loads_in_a_strict_parser():
    text = manifest_json(manifests.manifest(manifests.passed(name="a\udc80")))
    assert Manifest.model_validate_json(text).checks[0].name == "a\ufffd"


def test_json_always_has_its_fixed_part():
    run = manifests.manifest(manifests.check("a", "passed", name="A", source=None))
    data = json.loads(manifest_json(run))
    assert (data["schema_version"], data["run_id"], data["outcome"]) == (1, run.run_id, "passed")
    assert data["checks"] == [
        {"id": "a", "kind": "claim", "name": "A", "status": "passed", "reason": None, "flaky": False}
    ]
    assert json.loads(manifest_json(manifests.manifest()))["checks"] == []


def test_json_of_twelve_passes_is_small():
    assert len(manifest_json(manifests.manifest(*(manifests.passed(f"claim-{n}") for n in range(12))))) < 20_000
