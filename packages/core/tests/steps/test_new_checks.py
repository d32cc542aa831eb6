"""A check class that the runner has never heard of is run like the others."""

from probant_core._schema.fields import Text
from probant_core._schema.manifest import Mismatch
from probant_core._steps import STEPS
from probant_core._steps.base import Check


class ExpectNoCookie(Check[dict]):
    key = "expect_no_cookie"
    example = "expect_no_cookie: session"
    main = "name"

    name: Text

    @property
    def negative(self):
        return True

    async def observe(self, context):
        return await context.cookies()

    def judge(self, seen):
        return Mismatch(message="the cookie is set") if self.name in seen else None


def test_an_unrelated_check_does_not_let_a_negative_one_wait(on, monkeypatch):
    monkeypatch.setitem(STEPS, ExpectNoCookie.key, ExpectNoCookie)
    html = """<button onclick="document.cookie = 'session=1; max-age=4'">Go</button>"""
    assert not on(html, "expect_no_cookie: session")
    steps = ("click: Go", "expect_url: /page", "expect_no_cookie: session")
    assert "the cookie is set" in on(html, *steps, keys="timeout: 9")
