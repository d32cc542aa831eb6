"""The pages about plans keep up with the models, and their examples load."""

import re
from pathlib import Path

import pytest

from probant_core._plan import load_plan
from probant_core._plan.keys import ClaimKeys, PlanKeys
from probant_core._plan.reading.validation import fields_of
from probant_core._schema.browser import BrowserSettings
from probant_core._schema.locator import Locator
from probant_core._steps import STEPS
from support.plans import claim_with

DOCS = Path(__file__).parents[4] / "docs"
PAGE = "\n".join((DOCS / f"{name}.md").read_text(encoding="utf-8") for name in ("claims", "steps", "signing-in"))
IN_DOCSTRINGS = [f"- {text}" for kind in STEPS.values() for text in re.findall(r"`(\w+: [^`]+)`", kind.__doc__)]
EXAMPLES = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL) + IN_DOCSTRINGS


def section(title):
    return re.search(rf"^#+ {title}\n(.*?)(?=^##|\Z)", PAGE, re.DOTALL | re.MULTILINE)[1]


@pytest.mark.parametrize(
    ("model", "title"),
    [(PlanKeys, "Plan keys"), (ClaimKeys, "Claim keys"), (Locator, "Locators"), (BrowserSettings, "Browser settings")],
)
def test_every_key_has_a_row(model, title):
    assert [name for name in fields_of(model) if f"| `{name}` |" not in section(title)] == []


@pytest.mark.parametrize("kind", STEPS.values(), ids=STEPS)
def test_every_step_is_described_with_its_fields_and_an_example(kind):
    own = set(fields_of(kind)) - {"timeout", "now"} - set(fields_of(Locator) if issubclass(kind, Locator) else ())
    text = section(f"`{kind.key}`")
    assert f"- {kind.key}:" in text
    assert [name for name in own if f"`{name}`" not in text] == []
    assert [name for name, field in fields_of(kind).items() if not field.description] == []


@pytest.mark.parametrize("text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_every_example_loads(text, tmp_path):
    if text.startswith("- "):
        text = claim_with(*(item.replace("\n", "\n      ") for item in re.split(r"(?m)^- ", text.strip())[1:]))
        text = re.sub(r"\n +\n", "\n", text)
    (tmp_path / "claims").mkdir()
    (tmp_path / "claims/empty.yaml").touch()
    (tmp_path / "plan.yaml").write_text(text, encoding="utf-8")
    assert load_plan(tmp_path / "plan.yaml", tmp_path).claims
