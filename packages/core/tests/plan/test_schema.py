import pytest
import yaml
from jsonschema import Draft202012Validator

from probant_core._plan import plan_schema
from probant_core._steps import STEPS
from support.plans import claim_with, load, refusal

GOOD = [
    "",
    claim_with(*(kind.example for kind in STEPS.values())),
    claim_with("expect_text: 12", "expect_text: no", "fill: { label: Age, value: 4.5 }", "expect_download: true"),
    claim_with("click: Add", "upload: { css: input, file: [a, b] }", "click: { text: a, within: { role: dialog } }"),
    "x-open: &open [goto: /]\nsetup: [*open, reload: true]",
    "viewport: mobile\nallow: /ads/**\nheaders: { X-Build: 7 }\nwaivers: { old: Removed }\nversion: 1",
    "viewport: { width: 800, height: 600 }\nsetup:\nclaims:\n  - id: 7\n    says: b\n    steps:",
    "flows: { a: [goto: /], b: [do: a, wait: '${ms}', click: { css: a, within: { css: b, nth: '${n}' } }] }",
    "flows: { a: [goto: '${to}'] }\nsetup: [do: { flow: a, to: / }]",
    "users: { a: { state: login }, b: , c: { steps: [] } }",
    "state: true\nsetup_each: true\nlog: a.log\nbrowser: { locale: de, permissions: camera, color_scheme: dark }",
    "claims: [{ id: a, says: b, tags: [x], browser: { timezone: UTC }, steps: [http: { path: /, retry: 5 }] }]",
]
BAD = [
    "flows: { a: [] }",
    "flows: { a: [wait: soon] }",
    "flows: { a: [clck: '${a}'] }",
    "setup: [wait: '${ms}']",
    "setup: [do: { text: a }]",
    "users: { a: { stat: login } }",
    "browser: { permissions: [all] }",
    "baseurl: x",
    "version: 2",
    "parallel: 17",
    "timeout: 0",
    "viewport: phone",
    "users: { two words: [] }",
    "claims: [{ id: a }]",
    "claims: [{ id: a b, says: c }]",
    "claims: [{ id: a, says: b, x-note: c }]",
    claim_with("expect_txt: a"),
    claim_with("reload"),
    claim_with("{ goto: /, click: a }"),
    claim_with("fill: milk"),
    claim_with("fill: { label: a }"),
    claim_with("click: { selector: a }"),
    claim_with("wait: soon"),
    claim_with("dialog: close"),
]


@pytest.fixture(scope="module")
def validator():
    schema = plan_schema()
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize("text", GOOD, ids=range(len(GOOD)))
def test_the_schema_accepts_what_loads(validator, text):
    load(text)
    validator.validate(yaml.safe_load(text))


@pytest.mark.parametrize("text", BAD, ids=range(len(BAD)))
def test_the_schema_refuses_what_does_not(validator, text):
    refusal(text)
    assert not validator.is_valid(yaml.safe_load(text))
