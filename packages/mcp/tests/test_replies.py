"""The bounds on a reply."""

import base64
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from probant_core import Run
from probant_core.members import check_report
from probant_mcp import replies
from support import manifests


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 60)), min_size=1, max_size=20), st.integers(850, 7900))
def test_answers_fit_and_keep_their_ids(shapes, room):
    answers = [
        f"{n}. a{n} failed:\n<page>\n" + f" {'é' * width}\n" * lines + "</page>"
        for n, (lines, width) in enumerate(shapes, 1)
    ]
    text = replies.fit(answers, room)
    assert replies.size(text) <= room
    assert all(f"{n}. a{n} failed" in text for n in range(1, len(shapes) + 1))
    assert text.count("<page>") == text.count("</page>")


@pytest.mark.parametrize("text", ["é" * 9000, "a line\n" * 9000])
def test_long_text_keeps_both_ends(text):
    (part,) = replies.result([f"first {text} last"]).content
    assert replies.size(part.text) <= replies.LIMIT
    assert (part.text[:5], part.text[-4:], "bytes left out" in part.text) == ("first", "last", True)


def test_images_are_scaled_down_and_damaged_ones_left_out(tmp_path):
    Image.new("RGB", (3136, 1000)).save(tmp_path / "wide.webp")
    sent = replies.image(tmp_path / "wide.webp")
    assert (sent.mime_type, Image.open(BytesIO(base64.b64decode(sent.data))).size) == ("image/jpeg", (1568, 500))
    (tmp_path / "damaged.png").write_bytes(b"\x89PNG")
    assert replies.image(tmp_path / "damaged.png") is None


@pytest.mark.parametrize("text", ["é" * 5000, "\x1b[31m\0line\n" * 500])
def test_any_check_in_full_is_bounded(text, tmp_path):
    for check in manifests.saying(text).checks:
        report = check_report(Run(manifests.manifest(check), tmp_path))
        assert replies.size(report) < 7000
        assert report.startswith(check.status.replace("_", " "))
        assert "\x1b" not in report
