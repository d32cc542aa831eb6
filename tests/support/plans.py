"""Loads plans that a test writes out."""

from pathlib import Path

import pytest

from probant_core._errors import PlanError
from probant_core._plan import load_plan


class Memory:
    """One file that never touches the disk."""

    def __init__(self, content):
        self.content = content.encode() if isinstance(content, str) else content

    def read(self, path, limit):
        return self.content[:limit]

    def glob(self, folder, pattern):
        return []


def load(content):
    """The plan that this text, or these bytes, make as `plan.yaml`."""
    return load_plan(Path("plan.yaml"), Path(), Memory(content))


def refusal(content):
    """The error that it raises instead."""
    with pytest.raises(PlanError) as raised:
        load(content)
    return raised.value


def claim_with(*steps):
    """A plan with a user called admin, and one claim of these steps and then a check."""
    lines = "".join(f"      - {step}\n" for step in (*steps, "expect_url: /"))
    return f"users: {{ admin: [] }}\nclaims:\n  - id: a\n    says: b\n    steps:\n{lines}"


def step(text):
    """The step that one line makes."""
    return load(claim_with(text)).claims[0].steps[0].step
