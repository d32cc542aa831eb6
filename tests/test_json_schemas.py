"""The published JSON Schemas are current, and real files fit them."""

import json
import runpy
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from probant_core import read_run

ROOT = Path(__file__).parents[1]
V1 = ROOT / "tests/released/v1"
MANIFESTS = sorted(V1.glob("runs/*/manifest.json"))
FILES = {
    "plan": [ROOT / "apps/demo/.probant/plan.yaml", *V1.glob("*/.probant/**/*.yaml")],
    "checks": [ROOT / "apps/demo/checks.json", *V1.glob("*/checks.json")],
    "manifest": MANIFESTS,
}


def validator(name):
    return Draft202012Validator(json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_bytes()))


def test_the_schemas_and_the_step_reference_are_current():
    wanted = runpy.run_path(str(ROOT / "scripts/generate"))["generated_files"]()
    stale = [path.name for path, text in wanted.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "write them again: uv run scripts/generate"


@pytest.mark.parametrize("name", FILES)
def test_real_files_fit(name):
    assert len(FILES[name]) > 1
    for file in FILES[name]:
        validator(name).validate((json.loads if file.suffix == ".json" else yaml.safe_load)(file.read_bytes()))


def test_a_manifest_as_it_is_written_today_fits_and_a_wrong_one_does_not():
    for file in MANIFESTS:
        written = json.loads(read_run(file.parent).render("json"))
        validator("manifest").validate(written)
    assert not validator("manifest").is_valid(written | {"outcome": "green"})
    assert not validator("checks").is_valid({"checks": [{"id": "a", "intent": "No pass condition"}]})
