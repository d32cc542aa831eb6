"""Text from a plan stays text, as node reads it."""

import json
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._export.body import Body
from probant_core._export.suite import Suite
from probant_core._export.syntax import comment, regex, string
from probant_core._steps.variables import fill_in, names_in
from support.plans import load

PIECES = [*"\"'`\\/$ {}\n\r\0\u2028\u2029\u202e\U000e0001é😀u", "*/", "${", "$${", "${A}", "${1}", "__proto__"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=8).map("".join)
EVALUATE = """
const env = (name) => `<${name}>`;
const programs = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(programs.map((program) => new Function("env", program)(env))));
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
    body = Body(5, 5, under_path=False)
    programs = [f"{comment(f'{text} throw 1')}\nreturn [{string(text)}, {body.data({text: text})}]" for text in texts]
    for text, seen in zip(texts, evaluate(programs), strict=True):
        filled = fill_in(text, {name: f"<{name}>" for name in names_in(text)})
        assert seen == [text, {filled: filled}]


def test_no_step_puts_text_into_its_code_unquoted():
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
        {"click": {"text": text, "nth": -2}},
    ]
    plan = load(json.dumps({"claims": [{"id": "a", "says": text, "allow": text, "steps": steps}]}))
    assert evaluate([f"() => {{ {Suite(plan, plan.claims).code.split('finish);')[1]} }}; return 1"]) == [1]


def test_a_pattern_stays_a_pattern_and_means_the_same():
    cases = {
        r"/orders/(\d+)": ("/orders/12", "12"),
        r"(?i)ID=(?P<id>[^/]+)\/": ("id=a/", "a"),
        r"\\/(.)": ("\\/x", "x"),
        "a\n/(.)": ("a\n/x", "x"),
        r"\++(.)": ("++x", "x"),
    }
    programs = [f"return {regex(pattern)}.exec({string(text)})[1]" for pattern, (text, _) in cases.items()]
    assert evaluate(programs) == [group for _, group in cases.values()]
