import subprocess
import sys

import pytest

from support.plans import claim_with, load, refusal


def messages(content):
    return [problem.message for problem in refusal(content).problems]


def test_five_megabytes():
    full = "#" * (5 * 1024 * 1024)
    assert load(full).claims == ()
    assert messages(full + "#") == ["the file is over the limit of 5 MB"]


def test_five_thousand_claims():
    full = "claims:\n" + "".join(f"- {{ id: c{number}, says: s }}\n" for number in range(5000))
    assert len(load(full).claims) == 5000
    assert messages(full + "- { id: more, says: s }") == ["5,001 claims are over the limit of 5,000"]


def test_five_hundred_steps():
    assert len(load(claim_with(*["wait: 1"] * 499)).claims[0].steps) == 500
    assert messages(claim_with(*["wait: 1"] * 500)) == ["501 steps are over the limit of 500"]


def nested(levels, inner=""):
    return "[" * levels + inner + "]" * levels


@pytest.mark.parametrize("text", [nested(64), nested(100_000), f"&a {nested(40)}\nx-b: {nested(24, '*a')}"], ids=len)
def test_sixty_four_levels(text):
    assert load(f"x-a: {nested(63)}").claims == ()
    assert messages(f"x-a: {text}") == ["this is nested past the limit of 64 levels"]


def bomb(first, levels):
    lines = [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, levels + 1)]
    return "\n".join([f"x-0: &a0 {first}", *lines])


def test_a_million_nodes_after_aliases():
    assert load(bomb("lol", 5)).claims == ()
    assert messages(bomb("lol", 30)) == ["with its aliases written out, the file is over the limit of 1,000,000 nodes"]


def test_long_text_that_aliases_repeat():
    (message,) = messages(bomb("a" * 100_000, 4))
    assert message.endswith("over the limit of 50,000,000 characters")


def test_loading_a_plan_imports_nothing_heavy(tmp_path):
    (tmp_path / "plan.yaml").write_text(claim_with("click: Add", "http: /api"), encoding="utf-8")
    code = (
        "import sys; from pathlib import Path; from probant_core._plan import load_plan\n"
        "load_plan(Path('plan.yaml'), Path())\n"
        "print(sorted({'playwright', 'httpx', 'jinja2', 'PIL', 'psutil'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, encoding="utf-8").strip() == "[]"
