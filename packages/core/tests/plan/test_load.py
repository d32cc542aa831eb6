import json

import pytest
import yaml

from probant_core._errors import PlanError
from probant_core._plan import load_plan
from probant_core._plan.reading import parser as yaml_parser
from probant_core._schema.viewport import DESKTOP, MOBILE, Screen
from probant_core._steps import STEPS
from support.plans import claim_with, load, step

PLAN = """\
base_url: http://127.0.0.1:${PROBANT_PORT}
claims:
  - id: saved
    says: Café notes are saved 🎉
    steps:
      - goto: /notes
      - fill: { label: Note, value: "007" }
      - http: { path: /api, json: { count: 1, done: false } }
"""


def meaning(plan):
    return plan.base_url, [(claim.id, claim.says, [placed.step for placed in claim.steps]) for claim in plan.claims]


def test_defaults():
    plan = load(PLAN)
    assert (plan.start, plan.start_timeout, plan.timeout, plan.parallel, plan.keep_runs) == (None, 30, 5, 1, 5)
    assert (plan.screen, plan.reuse_server, plan.claims[0].fresh) == (DESKTOP, False, False)
    assert plan.base_url == "http://127.0.0.1:${PROBANT_PORT}"


def test_claims_and_steps_know_their_lines():
    (claim,) = load(PLAN).claims
    assert str(claim.source) == "plan.yaml:3"
    assert [placed.source.line for placed in claim.steps] == [6, 7, 8]


def test_a_claim_takes_from_the_plan_what_it_does_not_set():
    first, second = load("""
viewport: mobile
timeout: 2
allow: /ads/**
claims:
  - { id: a, says: a }
  - { id: b, says: b, viewport: { width: 390, height: 844 }, timeout: 0.5, allow: [ResizeObserver], fresh: yes }
""").claims
    assert (first.screen, first.timeout, first.allow) == (MOBILE, 2, ("/ads/**",))
    assert (second.screen, second.timeout, second.fresh) == (Screen(390, 844), 0.5, True)
    assert second.allow == ("/ads/**", "ResizeObserver")


@pytest.mark.parametrize("kind", STEPS.values(), ids=STEPS)
def test_each_steps_example_loads(kind):
    assert type(step(kind.example)) is kind


@pytest.mark.parametrize("text", ["007", "1.10", "no", "2026-01-01", "null", "1e3", "12:30", "0x1F", "a#b"])
def test_text_stays_as_written(text):
    value = step(f"expect_text: {text}").text
    assert (value, type(value)) == (text, str)


def test_json_payloads_have_types():
    sent = step('http: { path: /, json: { a: 1, b: "1", c: true, d: ~, e: 007, f: no, g: !!str 2, 3: [1.5] } }').json_
    assert json.dumps(sent) == '{"a": 1, "b": "1", "c": true, "d": null, "e": "007", "f": "no", "g": "2", "3": [1.5]}'


SHORTHANDS = {
    "press: Enter": ("keys", "Enter"),
    "fill: { label: Note, value: }": ("value", ""),
    "click: { role: Button }": ("role", "button"),
    'click: { role: "${ROLE}" }': ("role", "${ROLE}"),
    "expect_download: true": ("name", "*"),
    'expect_download: "true"': ("name", "true"),
    "expect_text: Saved # a comment": ("text", "Saved"),
    "goto: /notes #comment": ("path", "/notes"),
    "cmd: { run: make, timeout: 3000 }": ("timeout", 3000),
}


@pytest.mark.parametrize(("text", "expected"), SHORTHANDS.items(), ids=SHORTHANDS)
def test_what_a_step_means(text, expected):
    field, value = expected
    assert getattr(step(text), field) == value


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "{}", "claims:\n", "claims: []\nsetup:\nstart: null"])
def test_an_empty_plan_loads(text):
    plan = load(text)
    assert (plan.claims, plan.setup, plan.start) == ((), (), None)


def test_a_claim_with_empty_steps_has_none():
    assert load("claims:\n  - id: a\n    says: b\n    steps:\n").claims[0].steps == ()


def test_anchors_merge_keys_and_spliced_lists():
    (claim,) = load("""
x-open: &open [goto: /, click: Menu]
x-button: &button { role: button, name: Add }
x-phone: &phone { viewport: mobile, says: overridden }
claims:
  - id: a
    says: b
    <<: [*phone]
    steps:
      - *open
      - expect_visible: { <<: *button, name: Save }
""").claims
    assert (claim.says, claim.screen) == ("b", MOBILE)
    described = [placed.step.describe() for placed in claim.steps]
    assert described == ["goto /", 'click "Menu"', "expect_visible {role: button, name: Save}"]


VARIANTS = {
    "a BOM": PLAN.encode("utf-8-sig"),
    "UTF-16": PLAN.encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + PLAN).encode("utf-16-be"),
    "CRLF": PLAN.replace("\n", "\r\n"),
    "CR": PLAN.replace("\n", "\r"),
    "document markers": f"%YAML 1.1\n---\n{PLAN}...\n",
    "a trailing ---": f"{PLAN}---\n",
    "trailing blanks": PLAN.replace("\n", "  \n") + "\n\n  \n",
    "no last line end": PLAN.rstrip(),
    "JSON": json.dumps(yaml.safe_load(PLAN), separators=(",", ":")),
    "JSON with tabs": json.dumps(yaml.safe_load(PLAN), indent="\t"),
}


@pytest.mark.parametrize("parser", [yaml_parser._LOADER, yaml.BaseLoader], ids=["default", "pure Python"])
@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_files_as_people_save_them(content, parser, monkeypatch):
    clean = meaning(load(PLAN))
    monkeypatch.setattr(yaml_parser, "_LOADER", parser)
    assert meaning(load(content)) == clean


def test_users_and_switching_to_them():
    plan = load(claim_with("as: admin").replace("admin: []", "admin: [goto: /login]"))
    assert [placed.step.path for placed in plan.users["admin"]] == ["/login"]
    assert plan.claims[0].steps[0].step.user == "admin"


def project(root, files):
    for name, text in files.items():
        path = root / ".probant" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return load_plan(root / ".probant/plan.yaml", root)


def test_included_claims_follow_the_plans_own_and_each_file_counts_once(tmp_path):
    plan = project(
        tmp_path,
        {
            "plan.yaml": "timeout: 9\ninclude: [claims/**/*.yaml, claims/b.yaml]\nclaims: [{ id: z, says: z }]",
            "claims/b.yaml": "x-note: free\nclaims: [{ id: b, says: b }]",
            "claims/a/deep.yaml": "claims: [{ id: a, says: a }]",
            "claims/empty.yaml": "",
        },
    )
    assert [(str(claim.source), claim.timeout) for claim in plan.claims] == [
        (".probant/plan.yaml:3", 9),
        (".probant/claims/a/deep.yaml:1", 9),
        (".probant/claims/b.yaml:2", 9),
    ]


def test_mistakes_in_includes(tmp_path):
    files = {
        "plan.yaml": "include:\n- none/*\n- '*.yaml'\n- /claims/*\n- .\nclaims: [{ id: a, says: a }]",
        "broken.yaml": "claims: 'never closed",
        "more.yaml": "start: make\nclaims: [{ id: A, says: a }]",
    }
    with pytest.raises(PlanError) as raised:
        project(tmp_path, files)
    assert [f"{problem.file}:{problem.line}: {problem.message}" for problem in raised.value.problems] == [
        '.probant/plan.yaml:2: no file matches "none/*"',
        '.probant/plan.yaml:3: "*.yaml" matches the plan itself',
        ".probant/plan.yaml:4: include takes no absolute paths",
        '.probant/plan.yaml:5: no file matches "."',
        ".probant/broken.yaml:1: this quote is never closed",
        '.probant/more.yaml:1: an included file holds only claims, not "start"',
        '.probant/more.yaml:2: two claims have the id "A"',
    ]
