"""Text from a plan stays text, as node reads it."""

import json
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._export.body import Body
from probant_core._export.calls import javascript_regex
from probant_core._export.file import translate
from probant_core._export.patterns import glob_pattern, text_pattern, url_pattern, wildcard_pattern
from probant_core._export.syntax import comment, regex, string
from probant_core._steps.variables import fill_in, names_in
from support.plans import load
from support.suite import NODE_MODULES, make_project

PIECES = [*"\"'`\\/$ {}\n\r\0\u2028\u2029\u202e\U000e0001é😀u", "*/", "${", "$${", "${A}", "${1}", "__proto__"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=8).map("".join)
EVALUATE = """
const variables = { env: new Proxy({}, { get: (_, name) => `<${name}>` }) };
const programs = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(programs.map((program) => new Function("process", program)(variables))));
"""


def evaluate(programs):
    return json.loads(subprocess.check_output(["node", "-e", EVALUATE], input=json.dumps(programs).encode()))


def test_no_text_breaks_out_of_a_string_template_key_or_comment():
    texts = ["__proto__", "${A}\\", "$$${A}", "\\${A}`"]

    @settings(max_examples=400, derandomize=True, database=None, deadline=None)
    @given(TEXTS)
    def collect(text):
        texts.append(text)

    collect()
    body = Body(load(""), 5)
    programs = [f"{comment(f'{text} throw 1')}\nreturn [{string(text)}, {body.value({text: text})}]" for text in texts]
    programs = [re.sub(r"(process\.env\.\w+)!", r"\1", program) for program in programs]  # Node reads no TypeScript.
    for text, seen in zip(texts, evaluate(programs), strict=True):
        filled = fill_in(text, {name: f"<{name}>" for name in names_in(text)})
        assert seen == [text, {filled: filled}]


def test_no_step_puts_text_into_its_code_unquoted(tmp_path):
    text = "\"'`\\ ${1 +} */ \n\u2028 @ ${A}"
    one = {"role": "button", "name": text, "has_text": text, "frame": text, "within": {"css": text}}
    steps = [
        *({key: text} for key in ("goto", "click", "check", "type", "press", "cmd", "expect_title", "expect_url")),
        *({key: one | {"value": text}} for key in ("fill", "select", "expect_value")),
        *({key: one | {"text": text}} for key in ("expect_text", "expect_no_text")),
        {"upload": one | {"file": text}},
        {"dialog": {"answer": text, "text": text}},
        {"expect_download": {"name": text, "contains": text}},
        {"expect_request": {"path": text, "json": {text: text}}},
        {"mock": {"path": text, "body": text}},
        {"http": {"path": text, "form": {text: text}, "expect_body": text, "expect_json": [text]}},
        {"capture": {"as": "a", "json": text}},
        {"capture": {"as": "b", "cookie": text}},
        {"click": {"text": text, "nth": -2}},
    ]
    plan = load(json.dumps({"claims": [{"id": "a", "says": text, "allow": [text, f"/{text}"], "steps": steps}]}))
    make_project(tmp_path, {"a.spec.ts": translate(plan, plan.claims).text})
    command = ["node", NODE_MODULES / "@playwright/test/cli.js", "test", "--list", "--reporter=json"]
    report = json.loads(subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE).stdout)
    assert report["errors"] == []
    assert [spec["title"] for spec in report["suites"][0]["specs"]] == [f"a: {plan.claims[0].says}"]


def test_a_pattern_made_of_any_text_matches_that_text():
    texts = []

    @settings(max_examples=400, derandomize=True, database=None, deadline=None)
    @given(TEXTS)
    def collect(text):
        texts.append(text)

    collect()
    assert all(evaluate([f"return {regex(wildcard_pattern(text))}.test({string(text)})" for text in texts]))


@pytest.mark.parametrize(
    ("source", "matches", "others"),
    [
        (text_pattern("2 left"), ["2 left", "only 2\n left"], ["12 left", "1.2 left", "2 Left"]),
        (text_pattern("Total: 10"), ["Total: 10.", "Total: 10, thanks"], ["Total: 100", "Total: 10.5"]),
        (url_pattern("/admin"), ["http://a/x/admin/", "http://a/#/admin"], ["http://a/?to=/admin", "http://admin/"]),
        (url_pattern("/o/*/7"), ["http://a/o/x/7?y"], ["http://a/o/x/70"]),
        (url_pattern("q=café"), ["http://a/?q=caf%C3%A9"], ["http://a/?q=cafe"]),
        (glob_pattern("/api/*"), ["/api/a", "/api/a?b=/c"], ["/api/a/b"]),
        (glob_pattern("/api/**?a=*"), ["/api/a/b?a=1"], ["/api/a/b", "/api/a?b=1"]),
    ],
)
def test_a_pattern_matches_what_the_step_would(source, matches, others):
    found = evaluate([f"return {regex(source)}.test({string(text)})" for text in matches + others])
    assert found == [True] * len(matches) + [False] * len(others)


def test_a_pattern_stays_a_pattern_and_means_the_same():
    cases = {
        r"/orders/(\d+)": ("/orders/12", "12"),
        r"(?i)ID=(?P<id>[^/]+)\/": ("id=a/", "a"),
        r"\\/(.)": ("\\/x", "x"),
        "a\n/(.)": ("a\n/x", "x"),
        r"\++(.)": ("++x", "x"),
    }
    programs = [f"return {javascript_regex(pattern)}.exec({string(text)})[1]" for pattern, (text, _) in cases.items()]
    assert evaluate(programs) == [group for _, group in cases.values()]
