"""Damaged copies of real files load, or are refused with a `PlanError`."""

import json
import re
from pathlib import Path
from random import Random

import pytest
import yaml

from probant_core._errors import PlanError
from probant_core._guard.compare import changes_between
from probant_core._plan import load_checks, load_plan
from probant_core._steps import STEPS
from support.mutation import damaged
from support.seeds import seeds

DEMO = Path(__file__).parents[4] / "apps/demo"
EXAMPLES = [yaml.safe_load(kind.example) for kind in STEPS.values()]
CHECKS = json.loads((DEMO / "checks.json").read_bytes())
PLAN = yaml.safe_load("""
    base_url: http://127.0.0.1:${PROBANT_PORT}
    include: [claims/*.yaml]
    checks: checks.json
    state: login.json
    headers: { X-Team: blue }
    allow: [/ads/*]
    mask: { testid: clock }
    viewport: { width: 800, height: 600 }
    browser: { locale: de-DE, timezone: Europe/Berlin, permissions: [camera] }
    suite: { grep: smoke }
    waivers: { old: It is gone }
    flows:
      add: [fill: { label: Note, value: "${text}" }, capture: { as: key, from: url }, wait: "${pause}"]
      twice: [do: { flow: add, text: "${a} one", pause: 1 }, http: { path: "/${key}", json: "${body}" }]
    users: { admin: { state: "${ADMIN}", steps: [goto: /login] } }
    setup: [do: { flow: add, text: first, pause: 2 }]
    before_each: [goto: /]
    claims:
      - { id: flows, says: It works, tags: [a], steps: [do: { flow: twice, a: b, body: { n: [1] } }] }
""")
DEMO_CLAIMS = yaml.safe_load((DEMO / ".probant/plan.yaml").read_bytes())["claims"]
SCRAPS = [*"{}[]:,#-?&*!|>'\"\\\t\n \x85\ufeff", "*a", "&a ", "<<: ", "---\n", "\\ud800", "\\0", "!!int "]


def written(value, random):
    """As JSON or either style of YAML, and now and then with a slip of the keyboard."""
    style = random.choice(["json", None, False])
    text = json.dumps(value) if style == "json" else yaml.safe_dump(value, default_flow_style=style, width=10**6)
    text = re.sub(r"\\u[dD][89cC][0fF][0fF]", "", text) if random.random() < 0.8 else text
    while random.random() < 0.15:
        at = random.randrange(len(text) + 1)
        text = text[:at] + random.choice(SCRAPS) + text[at + random.randrange(4) :]
    return text.encode(random.choice(["utf-8", "utf-8", "utf-16"]))


def explains(error):
    assert all(p.line >= 1 and p.column >= 1 and p.message and p.remedy for p in error.problems)
    assert error.problems
    assert str(error).replace("\n", "").isprintable()


def write_project(root, random, files):
    for name, value in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(written(value, random) if random else json.dumps(value).encode())


@pytest.mark.timeout(3600)
def test_plans_with_includes_and_flows(tmp_path):
    write_project(tmp_path, None, {"plan.yaml": PLAN, "claims/a.yaml": {}, "checks.json": CHECKS})
    sound, loaded = load_plan(tmp_path / "plan.yaml", tmp_path), 0
    for seed in seeds(60, thorough=6000):
        random = Random(seed)
        claims = [
            random.choice(DEMO_CLAIMS),
            {"id": "a", "says": "b", "steps": [*random.sample(EXAMPLES, 4), {"http": "/"}]},
        ]
        files = {"plan.yaml": PLAN, "claims/a.yaml": {"claims": claims}}
        name = random.choice(list(files))
        write_project(tmp_path, None, files)
        write_project(tmp_path, random, {name: damaged(files[name], random, most=2)})
        try:
            plan = load_plan(tmp_path / "plan.yaml", tmp_path)
        except PlanError as error:
            explains(error)
            continue
        loaded += 1
        changes_between(sound, plan)
        for placed in (placed for claim in plan.claims for placed in claim.steps):
            assert placed.step.describe().encode()
            assert placed.step.model_dump_json()
    assert loaded


@pytest.mark.timeout(3600)
def test_checks_files(tmp_path):
    loaded = 0
    for seed in seeds(60, thorough=20_000):
        random = Random(seed)
        write_project(tmp_path, random, {"checks.json": damaged(CHECKS, random)})
        try:
            checks = load_checks(tmp_path / "checks.json", tmp_path)
        except PlanError as error:
            explains(error)
            continue
        loaded += 1
        assert all(check.intent.encode() and check.pass_condition.encode() for check in checks)
    assert loaded
