"""However a plan is laid out, it means the same."""

import json
from pathlib import Path

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._guard import same_meaning
from probant_core._guard.compare import changes_between
from probant_core._plan import load_plan

SPELLINGS = [
    [{"goto": "/a"}, {"goto": {"path": "/a"}}],
    [{"reload": True}, {"reload": {}}],
    [{"click": "Add"}, {"click": {"text": "Add", "exact": False}}],
    [{"wait": 50}, {"wait": {"ms": 50}}],
    [{"fill": {"label": "Note", "value": "007"}}],
    [{"mock": {"path": "/a", "json": {"a": 1, "b": [True, None]}}}],
    [{"expect_status": 500}, {"expect_status": {"status": 500}}],
    [{"expect_text": "Error"}, {"expect_text": {"text": "Error"}}],
    [{"expect_no_text": "Error"}, {"expect_no_text": {"text": "Error"}}],
    [{"expect_count": {"role": "row", "count": 0, "timeout": 9}}],
    [{"http": "/api"}, {"http": {"path": "/api", "method": "get", "follow": False}}],
]
STEPS = st.builds(
    lambda steps, check: [*steps, check],
    st.lists(st.sampled_from(SPELLINGS), max_size=6),
    st.sampled_from(SPELLINGS[-4:]),
)


class Texts(dict):
    def read(self, path, limit):
        return self[path.name].encode()[:limit]

    def glob(self, folder, pattern):
        return [Path(name) for name in sorted(self) if name != "plan.yaml"]


def shuffled(value, random):
    if isinstance(value, dict):
        return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}
    return [shuffled(item, random) for item in value] if isinstance(value, list) else value


def dumped(value, random):
    if random.random() < 0.3:
        return json.dumps(shuffled(value, random), indent=random.choice([None, 2]))
    style = {"default_flow_style": random.choice([True, False, None]), "indent": random.choice([2, 4])}
    # Unshuffled, a repeated step is the same object, and is written as an alias.
    return yaml.safe_dump(random.choice([value, shuffled(value, random)]), sort_keys=False, **style)


def written(claims, random):
    files = {"plan.yaml": {"include": "*.part", "claims": []}, "a.part": {"claims": []}, "b.part": {"claims": []}}
    for number, steps in random.sample(list(enumerate(claims)), len(claims)):
        claim = {"id": f"c{number}", "says": "It works", "steps": [random.choice(ways) for ways in steps]}
        random.choice(list(files.values()))["claims"].append(claim)
    return load_plan(Path("plan.yaml"), Path(), Texts({name: dumped(top, random) for name, top in files.items()}))


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(st.lists(STEPS, min_size=1, max_size=4), st.randoms(use_true_random=True))
def test_layout_never_trips_the_guard_and_never_hides_a_lost_step(claims, random):
    old, new = written(claims, random), written(claims, random)
    assert changes_between(old, new) == []
    now = {claim.id: claim for claim in new.claims}
    assert all(same_meaning(claim, now[claim.id]) for claim in old.claims)

    claims[0].insert(random.randrange(len(claims[0]) + 1), random.choice(SPELLINGS))
    assert {change.id for change in changes_between(written(claims, random), new)} == {"c0"}
