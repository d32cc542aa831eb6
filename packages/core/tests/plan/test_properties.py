"""Whatever a file holds, loading it gives a plan or a report that is fit to print."""

import json
import re
from unittest.mock import patch

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._errors import PlanError
from probant_core._plan import Plan
from probant_core._plan.keys import ClaimKeys, PlanKeys
from probant_core._plan.reading import parser as yaml_parser
from probant_core._plan.reading.validation import fields_of
from probant_core._steps import STEPS
from support.plans import claim_with, load

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

SOUND = "x-a: &a { role: button }\nviewport: mobile\n" + claim_with(*(kind.example for kind in STEPS.values()))
PIECES = [*"{}[]:,#-?&*!|>'\"%@`\\\t\n \x85\u2028\ufeff", ": ", "*a", "&a ", "<<: ", "${A}", "---\n", '"\\ud800"', ""]
NAMES = sorted({*STEPS, *(name for model in (PlanKeys, ClaimKeys, *STEPS.values()) for name in fields_of(model))})

parsers = st.sampled_from([yaml_parser._LOADER, yaml.BaseLoader])
edits = st.lists(st.tuples(st.integers(0, len(SOUND)), st.integers(0, 12), st.sampled_from(PIECES)), max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
    max_leaves=5,
)


def loads_or_explains(content):
    try:
        outcome = load(content)
    except PlanError as error:
        outcome = error
    if not isinstance(outcome, Plan):
        lines = [problem.line for problem in outcome.problems]
        assert lines == sorted(lines) != []
        assert all(p.line >= 1 and p.column >= 1 and p.message and p.remedy for p in outcome.problems)
        assert str(outcome).replace("\n", "").isprintable()
        assert not re.search(r"pydantic|Input should", str(outcome))


@seeded
@given(st.binary(max_size=60) | st.lists(st.sampled_from([*PIECES, "a"]), max_size=20).map("".join), parsers)
def test_arbitrary_content(content, parser):
    with patch.object(yaml_parser, "_LOADER", parser):
        loads_or_explains(content)


@seeded
@given(edits)
def test_mutated_plans(changes):
    text = SOUND
    for start, length, piece in changes:
        text = text[:start] + piece + text[start + length :]
    loads_or_explains(text)


@seeded
@given(st.sampled_from(list(STEPS.values())), st.data())
def test_any_value_in_any_field_of_a_step(kind, data):
    fields = data.draw(values | st.dictionaries(st.sampled_from(list(fields_of(kind))), values, max_size=3))
    loads_or_explains(json.dumps({"setup": [{kind.key: fields}]}))


@seeded
@given(st.sampled_from(list(fields_of(PlanKeys))), st.sampled_from(list(fields_of(ClaimKeys))), values)
def test_any_value_under_any_key(plan_key, claim_key, value):
    loads_or_explains(json.dumps({"claims": [{"id": "a", "says": "b", claim_key: value}], plan_key: value}))
