import pytest

from probant_core._render.html import html_report
from probant_core._render.markdown import markdown_report
from probant_core._schema.manifest import Waiver
from support.manifests import manifest, passed


@pytest.mark.parametrize("render", [markdown_report, html_report])
def test_a_reviewer_sees_each_waiver(render):
    report = render(manifest(passed(), waivers=(Waiver(id="old-claim", reason="The page is gone <img src=x>"),)))
    assert "old-claim" in report
    assert "The page is gone" in report
    assert "gone <img" not in report
